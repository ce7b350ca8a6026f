#pragma once

// What comes before and after a product of integers.

#include "cpu/kernels/gemm.h"

namespace twite::cpu {
namespace {

template <class Isa>
void to_pairs(const RowArgs& args) {
  using Shorts = typename Isa::Shorts;
  // Bytes are loaded with their sign, so it is uint8 that needs the flip here.
  const auto flip = splat<Shorts>(args.format.flip ? 0 : -0x80);
  const auto zero_point = splat<Shorts>(args.format.zero_point - 0x80);
  const RowArgs block = args;
  for (int64_t r = 0; r < block.rows; ++r) {
    const std::byte* from = block.in.data + r * block.in.stride;
    std::byte* to = block.out.data + r * block.out.stride;
    for (int64_t c = 0; c < block.columns; c += 2 * Isa::kLanes) {
      store(to + 2 * c, (Isa::load_int8_as_shorts(from + c) ^ flip) - zero_point);
    }
  }
}

template <class Isa>
void to_quads(const RowArgs& args) {
  using Bytes = typename Isa::Bytes;
  const auto flip = splat<Bytes>(args.format.flip);
  const RowArgs block = args;
  for (int64_t r = 0; r < block.rows; ++r) {
    const std::byte* from = block.in.data + r * block.in.stride;
    std::byte* to = block.out.data + r * block.out.stride;
    for (int64_t c = 0; c < block.columns; c += sizeof(Bytes))
      store(to + c, load<Bytes>(from + c) ^ flip);
  }
}

// A product with weights of one, a whole vector of the row at a time.
template <class Isa, Operands Kind>
void sum_rows(const GemmArgs& shared, const RowSumArgs& shared_sums) {
  using P = InnerLoop<Isa, Kind>;
  using Words = typename Isa::Words;
  constexpr int kBytes = sizeof(Words);
  const GemmArgs args = shared;
  const RowSumArgs sums = shared_sums;
  const int last = (sums.bytes - 1) / kBytes * kBytes;
  const auto ones = splat<Words>(Kind == Operands::kQuads ? 0x01010101 : 0x00010001);
  const auto positions = as<typename Isa::Bytes>(lane_numbers<Isa>() * 0x04040404 + 0x03020100);
  const Words last_ones = as<Words>(positions < static_cast<uint8_t>(sums.bytes - last)) & ones;
  const auto sum_some = [&]<int Rows>(int first) TWITE_INLINE_LAMBDA {
    typename P::Sums rows[Rows] = {};
    const std::byte* origins[Rows];
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) origins[r] = args.lhs + args.row_offsets[first + r];
    const auto add = [&](ptrdiff_t at, Words weights) TWITE_INLINE_LAMBDA {
      TWITE_UNROLL for (int r = 0; r < Rows; ++r) rows[r] =
          P::add(rows[r], load<Words>(origins[r] + at), weights);
    };
    for (int segment = 0; segment < args.segments; ++segment) {
      ptrdiff_t at = args.segment_offsets[segment];
      for (const ptrdiff_t end = at + last; at < end; at += kBytes) add(at, ones);
      add(at, last_ones);
    }
    Words totals[4] = {};
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) totals[r] = P::total(rows[r]);
    const auto biases = sum_each(totals) * sums.factor + sums.addend;
    std::memcpy(sums.out + first, &biases, Rows * sizeof(int32_t));
  };
  int row = 0;
  for (; row + 4 <= args.rows; row += 4) sum_some.template operator()<4>(row);
  for (; row < args.rows; ++row) sum_some.template operator()<1>(row);
}

// `Count` vectors of each row, whose constants stay in registers. Only one alone may be partial.
template <class Isa, int Count>
TWITE_INLINE void rescale_columns(const RescaleArgs& args, int64_t first, int lanes) {
  using Floats = typename Isa::Floats;
  using Words = typename Isa::Words;
  Words weight_sums[Count];
  Floats scales[Count];
  Floats biases[Count];
  TWITE_UNROLL for (int v = 0; v < Count; ++v) {
    const int64_t column = first + v * Isa::kLanes;
    weight_sums[v] = args.weight_sums ? load<Words>(args.weight_sums + column) : Words{};
    scales[v] = load<Floats>(args.weight_scales + column);
    biases[v] = load<Floats>(args.bias + column);
  }
  std::byte* row = args.sums.data + 4 * first;
  for (int r = 0; r < args.rows; ++r, row += args.sums.stride) {
    const ByteFormat format = args.formats[r];
    Floats values[Count];
    TWITE_UNROLL for (int v = 0; v < Count; ++v) {
      const Words sums =
          load<Words>(row + v * sizeof(Words)) - weight_sums[v] * splat<Words>(format.zero_point);
      values[v] = Isa::fma(to_floats<Isa>(sums), scales[v] * format.scale, biases[v]);
    }
    clamp_all<Isa>(args.finish, [&](auto clamp) TWITE_INLINE_LAMBDA {
      TWITE_UNROLL for (Floats& value : values) value = clamp(value);
    });
    TWITE_UNROLL for (int v = 0; v < Count; ++v)
        Isa::store_floats(row + v * sizeof(Floats), values[v], lanes);
  }
}

template <class Isa>
void rescale(const RescaleArgs& shared) {
  constexpr int kCount = Isa::kPanelVectors;
  const RescaleArgs args = shared;
  int64_t first = 0;
  for (; first + kCount * Isa::kLanes <= args.columns; first += kCount * Isa::kLanes)
    rescale_columns<Isa, kCount>(args, first, Isa::kLanes);
  for (; first < args.columns; first += Isa::kLanes)
    rescale_columns<Isa, 1>(args, first, least<int>(args.columns - first, Isa::kLanes));
}

}  // namespace
}  // namespace twite::cpu
