#pragma once

// Pools, one output row at a time, with channels in the lanes.

#include "cpu/kernels/shorts.h"

namespace twite::cpu {
namespace {

// Calls `finish(to, result, x, count)` with the taps of each window combined by `take(result,
// from)`. Pools have no dilation. Each tap waits for the one before, so where the channels allow,
// several vectors of them go at once.
template <int Lanes, int ElementSize, class V, class Take, class Finisher>
TWITE_INLINE void pool(const WindowArgs& shared, V initial, Take take, Finisher finish) {
  constexpr int kVectorBytes = Lanes * ElementSize;
  const WindowArgs args = shared;
  const Slide& slide = args.slide;
  for (int x = 0; x < slide.output; ++x) {
    const int first = x * slide.stride - slide.padding;
    const int64_t begin = (first < 0 ? 0 : first) * args.pixel_stride;
    const int64_t end = least(first + slide.taps, slide.input) * args.pixel_stride;
    const auto pool_vectors = [&]<int Count>(int channel, int lanes) TWITE_INLINE_LAMBDA {
      V results[Count];
      TWITE_UNROLL for (int v = 0; v < Count; ++v) results[v] = initial;
      for (int row = 0; row < args.row_count; ++row) {
        const std::byte* from = args.rows[row] + channel * ElementSize;
        for (int64_t at = begin; at < end; at += args.pixel_stride) {
          TWITE_UNROLL for (int v = 0; v < Count; ++v) {
            results[v] = take(results[v], from + at + v * kVectorBytes);
          }
        }
      }
      std::byte* to = args.out.data + x * args.out.stride + channel * ElementSize;
      TWITE_UNROLL for (int v = 0; v < Count; ++v) {
        finish(to + v * kVectorBytes, results[v], x, lanes);
      }
    };
    int c = 0;
    for (; c + 4 * Lanes <= args.channels; c += 4 * Lanes)
      pool_vectors.template operator()<4>(c, Lanes);
    for (; c + 2 * Lanes <= args.channels; c += 2 * Lanes)
      pool_vectors.template operator()<2>(c, Lanes);
    for (; c < args.channels; c += Lanes)
      pool_vectors.template operator()<1>(c, least(args.channels - c, Lanes));
  }
}

// `multipliers` has one entry for each output pixel.
template <class Isa, class Elements>
void sum_pool(const WindowArgs& args, const float* multipliers) {
  using Floats = typename Isa::Floats;
  using Words = typename Isa::Words;
  const typename Elements::Writer writer(args.finish);
  const auto finish = [&](std::byte* to, Floats sum, int x, int count)
                          TWITE_INLINE_LAMBDA { writer.scaled(to, sum * multipliers[x], count); };
  if constexpr (Elements::kSize < 4) {
    const auto flip = splat<Words>(args.format.flip);
    const auto zero_point = splat<Words>(args.format.zero_point);
    pool<Isa::kLanes, Elements::kSize>(
        args, Words{},
        [&](Words sum, const std::byte* from) TWITE_INLINE_LAMBDA {
          const Words levels = Elements::kSize == 1 ? as<Words>(Isa::load_bytes(from)) ^ flip
                                                    : as<Words>(ShortElements<Isa>::levels(from));
          return sum + (levels - zero_point);
        },
        [&](std::byte* to, Words sum, int x, int count)
            TWITE_INLINE_LAMBDA { finish(to, to_floats<Isa>(sum), x, count); });
  } else {
    pool<Isa::kLanes, Elements::kSize>(
        args, Floats{},
        [](Floats sum, const std::byte* from)
            TWITE_INLINE_LAMBDA { return sum + load<Floats>(from); },
        finish);
  }
}

template <class Isa, class Elements>
void max_pool(const WindowArgs& args) {
  using Floats = typename Isa::Floats;
  const typename Elements::Reader reader(args.format);
  const typename Elements::Writer writer(args.finish);
  pool<Isa::kLanes, Elements::kSize>(
      args, splat<Floats>(-__builtin_inff()),
      [&](Floats best, const std::byte* from) TWITE_INLINE_LAMBDA {
        const Floats tap = reader.centred(from);
        return Elements::kSize < 4 ? Isa::max(tap, best) : max_or_nan<Isa>(tap, best);
      },
      [&](std::byte* to, Floats best, int, int count)
          TWITE_INLINE_LAMBDA { writer.scaled(to, best, count); });
}

// Bytes keep their scale, so they are compared as they are.
template <class Isa>
void max_pool_bytes(const WindowArgs& args) {
  using Bytes = typename Isa::Bytes;
  const auto flip = splat<Bytes>(args.format.flip);
  const auto low = splat<Bytes>(static_cast<int>(args.finish.min) + args.format.flip);
  const auto high = splat<Bytes>(static_cast<int>(args.finish.max) + args.format.flip);
  pool<sizeof(Bytes), 1>(
      args, low,
      [&](Bytes best, const std::byte* from) TWITE_INLINE_LAMBDA {
        const Bytes tap = load<Bytes>(from) ^ flip;
        return tap > best ? tap : best;
      },
      [&](std::byte* to, Bytes best, int, int count)
          TWITE_INLINE_LAMBDA { Isa::store_first(to, (best < high ? best : high) ^ flip, count); });
}

}  // namespace
}  // namespace twite::cpu
