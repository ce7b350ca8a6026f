#pragma once

// Depthwise convolution, one output row at a time, with channels in the lanes.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

// The start and the end of one vector of channels. An integer bias is added last, and as an
// integer, because it alone may be too large for float32 to hold exactly.
template <class Isa, class Elements>
class DepthwiseSum {
 public:
  using Floats = typename Isa::Floats;
  using Words = typename Isa::Words;
  static constexpr bool kBytes = Elements::kSize == 1;

  TWITE_INLINE DepthwiseSum(const DepthwiseFilter& filter, int channel)
      : bias_(load<Floats>(static_cast<const float*>(filter.bias) + channel)),
        multipliers_(kBytes ? load<Floats>(filter.multipliers + channel) : Floats{}) {}

  TWITE_INLINE Floats finish(Floats sum) const {
    if constexpr (kBytes) {
      return to_floats<Isa>(as<Words>(__builtin_convertvector(sum, typename Isa::Ints)) +
                            as<Words>(bias_)) *
             multipliers_;
    } else {
      return sum + bias_;
    }
  }

 private:
  Floats bias_;
  Floats multipliers_;
};

// `Pixels` neighbours at once, so that each input is loaded and converted once for all the outputs
// that it feeds. `first` is the column under the first tap, and `outputs` may be fewer than
// `Pixels`.
template <class Isa, class Elements, int Taps, int Stride, int Pixels, bool Inside>
TWITE_INLINE void depthwise_tile(const WindowArgs& args, const DepthwiseFilter& filter, int first,
                                 std::byte* out, int outputs) {
  using Floats = typename Isa::Floats;
  constexpr int kSpan = (Pixels - 1) * Stride + Taps;
  const typename Elements::Reader reader(args.format);
  const int64_t pixel_stride = args.pixel_stride;
  const int begin = !Inside && first < 0 ? least(-first, kSpan) : 0;
  const int end = least(args.slide.input - first, kSpan);
  const uint32_t present = end > begin ? (1U << end) - (1U << begin) : 0;
  const float* vector_weights = filter.weights;

  for (int c = 0; c < args.channels; c += Isa::kLanes, vector_weights += filter.vector_stride) {
    Floats sums[Pixels] = {};
    const float* weights = vector_weights;
    for (int row = 0; row < args.row_count; ++row, weights += Taps * Isa::kLanes) {
      Floats taps[Taps];
      TWITE_UNROLL for (int t = 0; t < Taps; ++t) taps[t] = load<Floats>(weights + t * Isa::kLanes);
      const std::byte* from = args.rows[row] + (first + begin) * pixel_stride + c * Elements::kSize;
      TWITE_UNROLL for (int i = 0; i < kSpan; ++i) {
        if (!Inside && __builtin_expect((present >> i & 1) == 0, 0)) continue;
        const Floats value = Isa::pin(reader.centred(from));
        from += pixel_stride;
        TWITE_UNROLL for (int t = 0; t < Taps; ++t) {
          const int pixel = (i - t) / Stride;
          if (i >= t && (i - t) % Stride == 0 && pixel < Pixels)
            sums[pixel] = Isa::fma(value, taps[t], sums[pixel]);
        }
      }
    }
    const DepthwiseSum<Isa, Elements> sum(filter, c);
    const typename Elements::Writer writer(args.finish);
    const int count = least(args.channels - c, Isa::kLanes);
    const int64_t out_stride = args.out.stride;
    std::byte* to = out + c * Elements::kSize;
    TWITE_UNROLL for (int pixel = 0; pixel < Pixels; ++pixel, to += out_stride) {
      if (Inside || pixel < outputs) writer.scaled(to, sum.finish(sums[pixel]), count);
    }
  }
}

template <class Isa, class Elements, int Taps, int Stride>
[[gnu::noinline]] void depthwise_sliding(const WindowArgs& args, const DepthwiseFilter& filter) {
  constexpr int kPixels = Isa::kDepthwisePixels;
  constexpr int kSpan = (kPixels - 1) * Stride + Taps;
  for (int x = 0; x < args.slide.output; x += kPixels) {
    const int first = x * Stride - args.slide.padding;
    const int outputs = args.slide.output - x;
    std::byte* out = args.out.data + x * args.out.stride;
    // With more taps, the tests at the edges are too small a share to be worth a second copy.
    if constexpr (Taps == 3) {
      if (first >= 0 && first + kSpan <= args.slide.input && outputs >= kPixels) {
        depthwise_tile<Isa, Elements, Taps, Stride, kPixels, true>(args, filter, first, out,
                                                                   kPixels);
        continue;
      }
    }
    depthwise_tile<Isa, Elements, Taps, Stride, kPixels, false>(args, filter, first, out, outputs);
  }
}

// Any window, one pixel at a time.
template <class Isa, class Elements>
void depthwise_general(const WindowArgs& shared, const DepthwiseFilter& filter) {
  using Floats = typename Isa::Floats;
  const WindowArgs args = shared;
  const Slide& slide = args.slide;
  const typename Elements::Reader reader(args.format);
  const typename Elements::Writer writer(args.finish);
  for (int x = 0; x < slide.output; ++x) {
    const float* vector_weights = filter.weights;
    for (int c = 0; c < args.channels; c += Isa::kLanes, vector_weights += filter.vector_stride) {
      Floats sum{};
      for (int t = 0; t < slide.taps; ++t) {
        const int column = x * slide.stride + t * slide.dilation - slide.padding;
        if (column < 0 || column >= slide.input) continue;
        const int64_t offset = column * args.pixel_stride + c * Elements::kSize;
        const float* weights = vector_weights + int64_t{t} * Isa::kLanes;
        for (int row = 0; row < args.row_count;
             ++row, weights += int64_t{slide.taps} * Isa::kLanes) {
          sum = Isa::fma(reader.centred(args.rows[row] + offset), load<Floats>(weights), sum);
        }
      }
      writer.scaled(args.out.data + x * args.out.stride + c * Elements::kSize,
                    DepthwiseSum<Isa, Elements>(filter, c).finish(sum),
                    least(args.channels - c, Isa::kLanes));
    }
  }
}

template <class Isa, class Elements>
void depthwise(const WindowArgs& args, const DepthwiseFilter& filter) {
  const Slide& slide = args.slide;
  const auto is = [&](int taps, int stride) {
    return slide.taps == taps && slide.stride == stride && slide.dilation == 1 && slide.output > 1;
  };
  if (is(3, 1)) return depthwise_sliding<Isa, Elements, 3, 1>(args, filter);
  if (is(3, 2)) return depthwise_sliding<Isa, Elements, 3, 2>(args, filter);
  if (is(5, 1)) return depthwise_sliding<Isa, Elements, 5, 1>(args, filter);
  if (is(5, 2)) return depthwise_sliding<Isa, Elements, 5, 2>(args, filter);
  if (is(7, 1)) return depthwise_sliding<Isa, Elements, 7, 1>(args, filter);
  depthwise_general<Isa, Elements>(args, filter);
}

}  // namespace
}  // namespace twite::cpu
