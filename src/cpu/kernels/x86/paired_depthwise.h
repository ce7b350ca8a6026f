#pragma once

// An 8-bit depthwise convolution with AVX2, two taps to each multiplication. For a 3x3 window:
//
//   a b c     (a, b) and (c, 0) from the first row,
//   d e f     then (d, g), (e, h) and (f, i),
//   g h i     so five products and five pairs of weights.
//
// A pair of inputs is formed once, for all the outputs of a tile that it feeds.

#include "cpu/kernels/gemm.h"
#include "cpu/kernels/x86/avx2.h"

namespace twite::cpu {
namespace {

template <int Taps, int Stride>
class PairedDepthwise {
 public:
  [[gnu::noinline]] static void run(const WindowArgs& shared, const GroupedFilter& shared_filter) {
    const WindowArgs args = shared;
    const GroupedFilter filter = shared_filter;
    const bool is_signed = args.format.flip != 0;
    const Pairing pairing(is_signed);
    const __m128i shift = _mm_cvtsi32_si128(is_signed ? 8 : 0);
    for (int x = 0; x < args.slide.output; x += kPixels) {
      Inputs inputs[kMaxGroupedRows];
      locate(args, filter, x * Stride - args.slide.padding, inputs);
      const std::byte* weights = filter.weights;
      for (int64_t c = 0; c < args.channels; c += Avx2::kLanes) {
        Words sums[kPixels][1];
        start_with_row(sums, inputs[0], c, pairing, weights);
        for (int row = 1; row < filter.height; row += 2)
          add_rows(sums, inputs[row], inputs[row + 1], c, pairing, weights);
        TWITE_UNROLL for (auto& sum : sums) sum[0] =
            as<Words>(_mm256_sra_epi32(as<__m256i>(sum[0]), shift)) + load<Words>(filter.bias + c);
        const auto write = [&](const auto& writer) TWITE_INLINE_LAMBDA {
          writer.write_tile(sums, filter.multipliers + c,
                            {args.out.data + x * args.out.stride + c, args.out.stride},
                            least(static_cast<int>(args.channels - c), Avx2::kLanes),
                            least(args.slide.output - x, kPixels));
        };
        with_requantizer<Avx2>(args.finish, filter.rectification, write);
      }
    }
  }

 private:
  using Words = Avx2::Words;
  static constexpr int kPixels = Avx2::kDepthwisePixels;
  static constexpr int kSpan = (kPixels - 1) * Stride + Taps;
  using Inputs = const std::byte * [(kSpan + 3) / 4 * 4];  // The pixels of one row under a tile.

  // A shuffle cannot extend a sign. So signed bytes become the upper halves of their int16, and the
  // sums are shifted back at the end.
  class Pairing {
   public:
    TWITE_INLINE explicit Pairing(bool is_signed) {
      const Words lanes = as<Words>(lane_numbers<Avx2>()) * 0x00010001 + 0x00080000;
      order_ = as<__m256i>(is_signed ? lanes << 8 | 0x00800080 : lanes | 0x80008000);
    }
    TWITE_INLINE static __m256i channels(const std::byte* from) {
      return _mm256_set1_epi64x(load<int64_t>(from));
    }
    TWITE_INLINE Words operator()(__m256i a, __m256i b) const {
      return as<Words>(_mm256_shuffle_epi8(_mm256_blend_epi32(a, b, 0xCC), order_));
    }

   private:
    __m256i order_;
  };

  TWITE_INLINE static void locate(const WindowArgs& args, const GroupedFilter& filter, int first,
                                  Inputs* inputs) {
    using Addresses = Vector<int64_t, 4>;
    const auto padding = splat<Addresses>(reinterpret_cast<intptr_t>(filter.padding));
    const int64_t stride = args.pixel_stride;
    const Addresses offsets = {0, stride, 2 * stride, 3 * stride};
    for (int row = 0; row < filter.height; ++row) {
      const int present = row - filter.first_row;
      const bool is_inside = present >= 0 && present < args.row_count;
      const auto origin = is_inside ? reinterpret_cast<intptr_t>(args.rows[present]) : 0;
      const auto width = splat<Addresses>(is_inside ? args.slide.input : 0);
      TWITE_UNROLL for (int i = 0; i < kSpan; i += 4) {
        const Addresses columns = Addresses{0, 1, 2, 3} + (first + i);
        store(&inputs[row][i], ((columns >= 0) & (columns < width))
                                   ? offsets + (origin + (first + i) * stride)
                                   : padding);
      }
    }
  }

  TWITE_INLINE static void start_with_row(Words (&sums)[kPixels][1], const Inputs& row, int64_t c,
                                          const Pairing& pairing, const std::byte*& weights) {
    Words taps[Taps / 2 + 1];
    TWITE_UNROLL for (Words& tap : taps) tap = next_weights(weights);
    __m256i next = Pairing::channels(row[0] + c);
    TWITE_UNROLL for (int i = 0; i < kSpan; ++i) {
      const __m256i own = next;
      if (i + 1 < kSpan) next = Pairing::channels(row[i + 1] + c);
      const Words pair = pairing(own, next);
      TWITE_UNROLL for (int t = 0; t < Taps; t += 2) {
        if (!feeds(i, t)) continue;
        Words& sum = sums[(i - t) / Stride][0];
        sum = t == 0 ? as<Words>(_mm256_madd_epi16(as<__m256i>(pair), as<__m256i>(taps[0])))
                     : Avx2::dot_pairs(sum, pair, taps[t / 2]);
      }
    }
  }

  TWITE_INLINE static void add_rows(Words (&sums)[kPixels][1], const Inputs& upper,
                                    const Inputs& lower, int64_t c, const Pairing& pairing,
                                    const std::byte*& weights) {
    Words taps[Taps];
    TWITE_UNROLL for (Words& tap : taps) tap = next_weights(weights);
    TWITE_UNROLL for (int i = 0; i < kSpan; ++i) {
      const Words pair = pairing(Pairing::channels(upper[i] + c), Pairing::channels(lower[i] + c));
      TWITE_UNROLL for (int t = 0; t < Taps; ++t) {
        if (!feeds(i, t)) continue;
        Words& sum = sums[(i - t) / Stride][0];
        sum = Avx2::dot_pairs(sum, pair, taps[t]);
      }
    }
  }

  // Whether input `i` of a tile meets tap `t` for one of its outputs.
  static constexpr bool feeds(int i, int t) {
    return i >= t && (i - t) % Stride == 0 && (i - t) / Stride < kPixels;
  }
  TWITE_INLINE static Words next_weights(const std::byte*& weights) {
    weights += sizeof(Words);
    return load<Words>(weights - sizeof(Words));
  }
};

inline void paired_depthwise(const WindowArgs& args, const GroupedFilter& filter) {
  const bool is_strided = args.slide.stride == 2;
  if (args.slide.taps == 3)
    return (is_strided ? PairedDepthwise<3, 2>::run : PairedDepthwise<3, 1>::run)(args, filter);
  (is_strided ? PairedDepthwise<5, 2>::run : PairedDepthwise<5, 1>::run)(args, filter);
}

}  // namespace
}  // namespace twite::cpu
