#pragma once

// Depthwise convolution, one output row at a time, with channels in the lanes.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

// The arithmetic of a depthwise convolution of floats. The loops below take any such `Math`.
template <class Isa>
struct FloatTaps {
  using Floats = typename Isa::Floats;
  using Values = Floats;  // Of the input or the weights.
  using Sums = Floats;
  using Reader = typename FloatElements<Isa>::Reader;
  static constexpr int kChannels = Isa::kLanes;
  static constexpr int kSize = 4;
  static constexpr int kPixels = Isa::kDepthwisePixels;

  TWITE_INLINE static Sums start(const DepthwiseFilter& filter, int channel) {
    return load<Floats>(static_cast<const float*>(filter.bias) + channel);
  }
  TWITE_INLINE static Values pin(Values x) { return Isa::pin(x); }
  TWITE_INLINE static Sums add(Sums sums, Values x, Values tap) {
    return accumulate<Isa>(sums, x, tap);
  }

  // The end of one vector of channels. `for_each(write)` calls `write(to, sums)` for each pixel.
  template <int Pixels, class ForEach>
  TWITE_INLINE static void finish(Sums (&sums)[Pixels], const Finish& finish,
                                  const DepthwiseFilter& /*filter*/, int /*channel*/, int count,
                                  ForEach for_each) {
    clamp_all<Isa>(finish, [&](auto clamp) TWITE_INLINE_LAMBDA {
      TWITE_UNROLL for (Sums& sum : sums) sum = clamp(sum);
    });
    for_each([&](std::byte* to, Sums sum)
                 TWITE_INLINE_LAMBDA { Isa::store_floats(to, sum, count); });
  }
};

// The same for bytes. The bias is added last, and as an integer, because it alone may be too large
// for float32 to hold exactly.
template <class Isa>
struct ByteTaps : FloatTaps<Isa> {
  using Sums = typename Isa::Floats;
  using Reader = typename ByteElements<Isa>::Reader;
  static constexpr int kSize = 1;

  TWITE_INLINE static Sums start(const DepthwiseFilter& /*filter*/, int /*channel*/) {
    return Sums{};
  }

  template <int Pixels, class ForEach>
  TWITE_INLINE static void finish(Sums (&/*sums*/)[Pixels], const Finish& finish,
                                  const DepthwiseFilter& filter, int channel, int count,
                                  ForEach for_each) {
    using Words = typename Isa::Words;
    const typename ByteElements<Isa>::Writer writer(finish);
    const auto bias = load<Words>(static_cast<const int32_t*>(filter.bias) + channel);
    const auto multipliers = load<Sums>(filter.multipliers + channel);
    for_each([&](std::byte* to, Sums sum) TWITE_INLINE_LAMBDA {
      const auto integers = as<Words>(__builtin_convertvector(sum, typename Isa::Ints));
      writer.scaled(to, to_floats<Isa>(integers + bias) * multipliers, count);
    });
  }
};

// Writes the first `outputs` pixels of one vector of channels.
template <class Math, int Pixels>
TWITE_INLINE void finish_pixels(typename Math::Sums (&sums)[Pixels], const WindowArgs& args,
                                const DepthwiseFilter& filter, int channel, std::byte* out,
                                int outputs) {
  const ptrdiff_t stride = args.out.stride;
  Math::finish(sums, args.finish, filter, channel, least(args.channels - channel, Math::kChannels),
               [&](auto write) TWITE_INLINE_LAMBDA {
                 std::byte* to = out + channel * Math::kSize;
                 TWITE_UNROLL for (int pixel = 0; pixel < Pixels; ++pixel, to += stride) {
                   if (pixel < outputs) write(to, sums[pixel]);
                 }
               });
}

// The pixels of a row under a tile, from column `first` on.
template <int Span, bool Inside>
class TileInputs {
 public:
  TWITE_INLINE TileInputs(const WindowArgs& args, int first) : stride_(args.pixel_stride) {
    const int begin = !Inside && first < 0 ? least(-first, Span) : 0;
    const int end = least(args.slide.input - first, Span);
    present_ = end > begin ? (1U << end) - (1U << begin) : 0;
    offsets_[0] = (first + (kKeepsOffsets ? 0 : begin)) * stride_;
    if constexpr (kKeepsOffsets) {
      TWITE_UNROLL for (int i = 1; i < Span; ++i) {
        offsets_[i] =
            opaque(offsets_[i - 1] + stride_);  // Or the compiler goes back to adding the stride.
      }
    }
  }

  // Calls `take(i, from)` for those that are not in the padding.
  template <class Take>
  TWITE_INLINE void for_each(const std::byte* row, Take take) const {
    const std::byte* next = row + offsets_[0];
    TWITE_UNROLL for (int i = 0; i < Span; ++i) {
      if (!Inside && __builtin_expect((present_ >> i & 1) == 0, 0)) continue;
      take(i, kKeepsOffsets ? row + offsets_[i] : next);
      next += stride_;
    }
  }

 private:
  // AArch64 has a register to spare for each, and its cores decode few instructions in a cycle.
#ifdef __aarch64__
  static constexpr bool kKeepsOffsets = Span <= 15;
#else
  static constexpr bool kKeepsOffsets = false;
#endif

  ptrdiff_t stride_;
  uint32_t present_;
  ptrdiff_t offsets_[Span] = {};
};

// `Math::kPixels` neighbours at once, so that each input is loaded and converted once for all the
// outputs that it feeds. `first` is the column under the first tap, and `outputs` may be fewer.
template <class Math, int Taps, int Stride, bool Inside>
TWITE_INLINE void depthwise_tile(const WindowArgs& args, const DepthwiseFilter& filter, int first,
                                 std::byte* out, int outputs) {
  using Values = typename Math::Values;
  constexpr int kPixels = Math::kPixels;
  constexpr int kSpan = (kPixels - 1) * Stride + Taps;
  const typename Math::Reader reader(args.format);
  const TileInputs<kSpan, Inside> inputs(args, first);
  const std::byte* vector_weights = filter.weights;

  for (int c = 0; c < args.channels; c += Math::kChannels, vector_weights += filter.vector_stride) {
    typename Math::Sums sums[kPixels];
    TWITE_UNROLL for (auto& sum : sums) sum = Math::start(filter, c);
    const std::byte* weights = vector_weights;
    for (int row = 0; row < args.row_count; ++row, weights += Taps * sizeof(Values)) {
      Values taps[Taps];
      TWITE_UNROLL for (int t = 0; t < Taps; ++t) taps[t] =
          load<Values>(weights + t * sizeof(Values));
      inputs.for_each(args.rows[row] + c * Math::kSize,
                      [&](int i, const std::byte* from) TWITE_INLINE_LAMBDA {
                        const Values value = Math::pin(reader.centred(from));
                        TWITE_UNROLL for (int t = 0; t < Taps; ++t) {
                          const int pixel = (i - t) / Stride;
                          if (i >= t && (i - t) % Stride == 0 && pixel < kPixels)
                            sums[pixel] = Math::add(sums[pixel], value, taps[t]);
                        }
                      });
    }
    finish_pixels<Math>(sums, args, filter, c, out, Inside ? kPixels : outputs);
  }
}

template <class Math, int Taps, int Stride>
[[gnu::noinline]] void depthwise_sliding(const WindowArgs& args, const DepthwiseFilter& filter) {
  constexpr int kPixels = Math::kPixels;
  constexpr int kSpan = (kPixels - 1) * Stride + Taps;
  for (int x = 0; x < args.slide.output; x += kPixels) {
    const int first = x * Stride - args.slide.padding;
    const int outputs = args.slide.output - x;
    std::byte* out = args.out.data + x * args.out.stride;
    // With more taps, the tests at the edges are too small a share to be worth a second copy.
    if constexpr (Taps == 3) {
      if (first >= 0 && first + kSpan <= args.slide.input && outputs >= kPixels) {
        depthwise_tile<Math, Taps, Stride, true>(args, filter, first, out, kPixels);
        continue;
      }
    }
    depthwise_tile<Math, Taps, Stride, false>(args, filter, first, out, outputs);
  }
}

// `Pixels` neighbours of any window, whose taps from `begin` to `end` all lie inside the row.
template <class Math, int Pixels>
TWITE_INLINE void depthwise_pixels(const WindowArgs& args, const DepthwiseFilter& filter, int x,
                                   int begin, int end) {
  using Values = typename Math::Values;
  const Slide& slide = args.slide;
  const typename Math::Reader reader(args.format);
  const int64_t pixel_step = slide.stride * args.pixel_stride;
  const int64_t tap_step = slide.dilation * args.pixel_stride;
  const int64_t first = x * pixel_step - slide.padding * args.pixel_stride;
  const std::byte* vector_weights = filter.weights;
  for (int c = 0; c < args.channels; c += Math::kChannels, vector_weights += filter.vector_stride) {
    typename Math::Sums sums[Pixels];
    TWITE_UNROLL for (auto& sum : sums) sum = Math::start(filter, c);
    const std::byte* weights = vector_weights;
    for (int row = 0; row < args.row_count; ++row, weights += slide.taps * sizeof(Values)) {
      for (int t = begin; t < end; ++t) {
        const auto tap = load<Values>(weights + t * sizeof(Values));
        const std::byte* from = args.rows[row] + (first + t * tap_step + c * Math::kSize);
        TWITE_UNROLL for (int p = 0; p < Pixels; ++p) sums[p] =
            Math::add(sums[p], reader.centred(from + p * pixel_step), tap);
      }
    }
    finish_pixels<Math>(sums, args, filter, c, args.out.data + x * args.out.stride, Pixels);
  }
}

// Any window. Away from the edges several pixels go at once, or each tap would wait for the last.
template <class Math>
[[gnu::noinline]] void depthwise_general(const WindowArgs& shared, const DepthwiseFilter& filter) {
  constexpr int kPixels = 4;
  const WindowArgs args = shared;
  const Slide& slide = args.slide;
  const auto column = [&](int x, int tap) {
    return x * slide.stride + tap * slide.dilation - slide.padding;
  };
  for (int x = 0; x < slide.output;) {
    if (x + kPixels <= slide.output && column(x, 0) >= 0 &&
        column(x + kPixels - 1, slide.taps - 1) < slide.input) {
      depthwise_pixels<Math, kPixels>(args, filter, x, 0, slide.taps);
      x += kPixels;
      continue;
    }
    int begin = 0;
    int end = slide.taps;
    while (begin < end && column(x, begin) < 0) ++begin;
    while (begin < end && column(x, end - 1) >= slide.input) --end;
    depthwise_pixels<Math, 1>(args, filter, x++, begin, end);
  }
}

template <class Math>
void depthwise(const WindowArgs& args, const DepthwiseFilter& filter) {
  const Slide& slide = args.slide;
  const auto is = [&](int taps, int stride) {
    return slide.taps == taps && slide.stride == stride && slide.dilation == 1 && slide.output > 1;
  };
  if (is(3, 1)) return depthwise_sliding<Math, 3, 1>(args, filter);
  if (is(3, 2)) return depthwise_sliding<Math, 3, 2>(args, filter);
  if (is(5, 1)) return depthwise_sliding<Math, 5, 1>(args, filter);
  if (is(5, 2)) return depthwise_sliding<Math, 5, 2>(args, filter);
  if (is(7, 1)) return depthwise_sliding<Math, 7, 1>(args, filter);
  depthwise_general<Math>(args, filter);
}

}  // namespace
}  // namespace twite::cpu
