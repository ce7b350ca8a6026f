#pragma once

// The matrix product: a block of rows times one packed panel, a register tile at a time.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

inline constexpr int kStreamingDistance = 2048;

// What one step of the inner loop is, for each kind of operands.
template <class Isa, Operands Kind>
struct Product {
  using Sums =
      std::conditional_t<Kind == Operands::kFloat, typename Isa::Floats, typename Isa::Words>;
  using Word = std::conditional_t<Kind == Operands::kFloat, float, uint32_t>;
  static constexpr int kWeightBytes = Isa::kLanes * (Kind == Operands::kNarrowPairs ? 2 : 4);

  TWITE_INLINE static Sums weights(const std::byte* from) {
    if constexpr (Kind == Operands::kNarrowPairs) {
      return as<Sums>(Isa::load_int8_as_shorts(from));
    } else {
      return load<Sums>(from);
    }
  }

  TWITE_INLINE static Sums add(Sums sums, Sums lhs, Sums weights) {
    if constexpr (Kind == Operands::kFloat) {
      return Isa::fma(lhs, weights, sums);
    } else if constexpr (Kind == Operands::kQuads) {
      return Isa::dot_quads(sums, lhs, weights);
    } else {
      return Isa::dot_pairs(sums, lhs, weights);
    }
  }
};

// Calls `write(to, sums, column, count)` for each vector of a tile. Only the last may be partial.
template <class Isa, int ElementSize, class Sums, int Rows, int Width, class Write>
TWITE_INLINE void write_tile(const Sums (&sums)[Rows][Width], Target out, int columns,
                             Write write) {
  constexpr int kLast = (Width - 1) * Isa::kLanes;
  TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
    TWITE_UNROLL for (int v = 0; v < Width; ++v) {
      const int column = v * Isa::kLanes;
      write(out.data + column * ElementSize, sums[r][v], column,
            column == kLast ? columns - kLast : Isa::kLanes);
    }
    out.data += out.stride;
  }
}

template <class Isa, class Sums, int Rows, int Width>
TWITE_INLINE void finish_tile(const Sums (&sums)[Rows][Width], const GemmArgs& args, int row) {
  using Floats = typename Isa::Floats;
  const Target out{args.out.data + row * args.out.stride, args.out.stride};
  if constexpr (std::is_same_v<Sums, Floats>) {
    const typename FloatElements<Isa>::Writer writer(args.finish);
    write_tile<Isa, 4>(sums, out, args.columns,
                       [&](std::byte* to, Sums sum, int, int count)
                           TWITE_INLINE_LAMBDA { writer.scaled(to, sum, count); });
  } else if (const float* multipliers = args.multipliers) {
    const typename ByteElements<Isa>::Writer writer(args.finish);
    write_tile<Isa, 1>(sums, out, args.columns,
                       [&](std::byte* to, Sums sum, int column, int count) TWITE_INLINE_LAMBDA {
                         writer.scaled(to, to_floats<Isa>(sum) * load<Floats>(multipliers + column),
                                       count);
                       });
  } else {
    write_tile<Isa, 4>(sums, out, args.columns,
                       [](std::byte* to, Sums sum, int, int count)
                           TWITE_INLINE_LAMBDA { Isa::store_floats(to, as<Floats>(sum), count); });
  }
}

// Each output is one chain of additions in a fixed order, whatever the tile, so a float result does
// not depend on how the rows were divided among threads.
template <class Isa, Operands Kind, int Rows, int Width>
TWITE_INLINE void multiply_tile(const GemmArgs& args, int row, const std::byte* upcoming) {
  using P = Product<Isa, Kind>;
  using Sums = typename P::Sums;
  Sums sums[Rows][Width];
  const std::byte* initial = args.initial.data + row * args.initial.stride;
  TWITE_UNROLL for (int r = 0; r < Rows; ++r, initial += args.initial.stride) {
    TWITE_UNROLL for (int v = 0; v < Width; ++v) sums[r][v] =
        load<Sums>(initial + v * sizeof(Sums));
  }
  const std::byte* lhs[Rows];
  TWITE_UNROLL for (int r = 0; r < Rows; ++r) lhs[r] = args.lhs + args.row_offsets[row + r];

  const std::byte* panel = args.panel;
  int segment = 0;
  do {
    int64_t at = args.segment_offsets[segment];
    const int64_t end = at + int64_t{args.steps} * 4;
    do {
      Sums weights[Width];
      TWITE_UNROLL for (int v = 0; v < Width; ++v) weights[v] =
          P::weights(panel + v * P::kWeightBytes);
      panel += Width * P::kWeightBytes;
      if constexpr (Rows > 2 && Width > 1) {
        __builtin_prefetch(upcoming, 0, 2);
        upcoming += P::kWeightBytes;
      } else if constexpr (Rows <= 2) {
        // So little is done with each weight that waiting for it would take most of the time.
        TWITE_UNROLL for (int line = 0; line < Width * P::kWeightBytes; line += 64) {
          __builtin_prefetch(panel + kStreamingDistance + line);
        }
      }
      TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
        const auto word = splat<Sums>(load<typename P::Word>(lhs[r] + at));
        TWITE_UNROLL for (int v = 0; v < Width; ++v) sums[r][v] =
            P::add(sums[r][v], word, weights[v]);
      }
      at += 4;
    } while (at != end);
  } while (++segment < args.segments);
  finish_tile<Isa>(sums, args, row);
}

// Takes as many tiles of `Rows` as fit from `row` on, and leaves the rest to smaller ones.
template <class Isa, Operands Kind, int Rows, int Width>
[[gnu::noinline]] void multiply_rows(const GemmArgs& args, int row, int64_t fetched) {
  const int64_t fetched_per_tile =
      int64_t{args.segments} * args.steps * Product<Isa, Kind>::kWeightBytes;
  for (; row + Rows <= args.rows; row += Rows, fetched += fetched_per_tile) {
    multiply_tile<Isa, Kind, Rows, Width>(
        args, row, fetched < args.upcoming_bytes ? args.upcoming + fetched : args.panel);
  }
  if constexpr (Rows > 1) {
    if (row < args.rows)
      multiply_rows<Isa, Kind, (Rows > 4 ? 4 : Rows / 2), Width>(args, row, fetched);
  }
}

template <class Isa, Operands Kind, int Width>
constexpr Gemm gemm_of_width() {
  // More than eight rows would run out of registers for their addresses.
  constexpr int kRows = Width > Isa::kPanelVectors ? 1
                        : Isa::kSums / Width < 8   ? Isa::kSums / Width
                                                   : 8;
  return {[](const GemmArgs& args) { multiply_rows<Isa, Kind, kRows, Width>(args, 0, 0); }, kRows};
}

template <class Isa, Operands Kind>
constexpr std::array<Gemm, kMaxPanelVectors> gemms() {
  return {gemm_of_width<Isa, Kind, 1>(), gemm_of_width<Isa, Kind, 2>(),
          gemm_of_width<Isa, Kind, 3>(), gemm_of_width<Isa, Kind, 4>()};
}

// The same kernels, with the integer products of an instruction set that multiplies quads.
template <class Isa>
constexpr Kernels with_quads(Kernels kernels, const char* name) {
  kernels.name = name;
  kernels.gemm = {
      {kernels.gemm[0], gemms<Isa, Operands::kPairs>(), {}, gemms<Isa, Operands::kQuads>()}};
  return kernels;
}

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

template <class Isa>
void rescale(const RescaleArgs& shared) {
  using Floats = typename Isa::Floats;
  using Words = typename Isa::Words;
  const RescaleArgs args = shared;
  const typename FloatElements<Isa>::Writer writer(args.finish);
  for_vectors<Isa::kLanes>(args.columns, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
    const Words sums = load<Words>(args.row + 4 * c) -
                       load<Words>(args.weight_sums + c) * splat<Words>(args.row_offset);
    const Floats scales = load<Floats>(args.weight_scales + c) * args.row_scale;
    writer.scaled(args.row + 4 * c,
                  Isa::fma(to_floats<Isa>(sums), scales, load<Floats>(args.bias + c)), count);
  });
}

}  // namespace
}  // namespace twite::cpu
