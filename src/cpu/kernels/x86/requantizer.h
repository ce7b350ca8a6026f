#pragma once

// From integer sums to bytes with AVX2, four vectors at a time so that they are narrowed together.
// Both kinds give what `ByteElements::Writer` gives.

#include <immintrin.h>

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

// `Kind` has `round(sums, multipliers)` for one vector, and `pack(rounded)` for four. Each half of
// what that gives has a half of each vector.
template <class Kind>
class Avx2TileWriter {
 public:
  using Floats = Vectors<8>::Floats;
  using Words = Vectors<8>::Words;

  // Stores `columns` bytes, which reach into the last vector, for each of the first `rows`.
  template <int Rows, int Width>
  TWITE_INLINE void write_tile(const Words (&sums)[Rows][Width], const float* multipliers,
                               OutputRows out, int columns, int rows = Rows) const {
    constexpr int kVectors = Rows * Width;
    const auto& kind = static_cast<const Kind&>(*this);
    __m128i pairs[(kVectors + 3) / 4 * 2];  // The bytes of two vectors each.
    TWITE_UNROLL for (int i = 0; i < kVectors; i += 4) {
      const __m256i bytes = kind.pack([&](int v) TWITE_INLINE_LAMBDA {
        const int at = least(i + v, kVectors - 1);
        return kind.round(sums[at / Width][at % Width], multipliers + at % Width * 8);
      });
      const __m128i upper = _mm256_extracti128_si256(bytes, 1);
      pairs[i / 2] = _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes), upper);
      pairs[i / 2 + 1] = _mm_unpackhi_epi32(_mm256_castsi256_si128(bytes), upper);
    }
    if (__builtin_expect(columns != 8 * Width, 0)) {
      __m128i spilled[(kVectors + 1) / 2];
      TWITE_UNROLL for (int i = 0; 2 * i < kVectors; ++i) spilled[i] = pairs[i];
      return store_some({reinterpret_cast<const std::byte*>(spilled), 8 * Width}, out, rows,
                        columns);
    }
    TWITE_UNROLL for (int r = 0; r < Rows; ++r, out.data += out.stride) {
      if (r >= rows) break;
      TWITE_UNROLL for (int v = 0; v < Width; ++v) {
        const __m128i pair = pairs[(r * Width + v) / 2];
        if constexpr (Width % 2 == 1) {
          store(out.data + 8 * v, as<Vector<double, 2>>(pair)[(r * Width + v) % 2]);
        } else if (v % 2 == 0) {
          store(out.data + 8 * v, pair);
        }
      }
    }
  }

 private:
  [[gnu::noinline]] static void store_some(InputRows from, OutputRows to, int rows, int columns) {
    for (int r = 0; r < rows; ++r, from.data += from.stride, to.data += to.stride) {
      int c = 0;
      for (; c + 8 <= columns; c += 8) store(to.data + c, load<uint64_t>(from.data + c));
      store_by_halves(to.data + c, load<Vector<uint8_t, 8>>(from.data + c), columns - c);
    }
  }
};

// Levels are counted from the least, so that packing them without a sign clamps from below. NaN
// converts to the least integer, and so ends there too.
class Avx2Requantizer : public Avx2TileWriter<Avx2Requantizer> {
 public:
  TWITE_INLINE explicit Avx2Requantizer(const Finish& finish)
      : max_(_mm256_set1_ps(finish.max)),
        min_(_mm256_set1_epi16(static_cast<int16_t>(finish.min))),
        least_(
            _mm256_set1_epi8(static_cast<char>(static_cast<int>(finish.min) + finish.zero_point))) {
  }

  // For values that are already multiplied.
  TWITE_INLINE void write_run(std::byte* to, const Floats (&values)[4]) const {
    const __m256i bytes = pack([&](int v) TWITE_INLINE_LAMBDA { return round(values[v]); });
    store(to, _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  }

 private:
  friend Avx2TileWriter;

  TWITE_INLINE __m256i round(Floats value) const {
    return _mm256_cvtps_epi32(_mm256_min_ps(max_, value));
  }
  TWITE_INLINE __m256i round(Words sums, const float* multipliers) const {
    return round(_mm256_cvtepi32_ps(as<__m256i>(sums)) * load<Floats>(multipliers));
  }
  template <class Rounded>
  TWITE_INLINE __m256i pack(Rounded rounded) const {
    const auto shorts = [&](int v) TWITE_INLINE_LAMBDA {
      return _mm256_subs_epi16(_mm256_packs_epi32(rounded(v), rounded(v + 1)), min_);
    };
    return _mm256_add_epi8(_mm256_packus_epi16(shorts(0), shorts(2)), least_);
  }

  __m256 max_;
  __m256i min_;
  __m256i least_;
};

// See kRectifiedOrigin.
class Avx2Rectifier : public Avx2TileWriter<Avx2Rectifier> {
 public:
  TWITE_INLINE Avx2Rectifier(const Finish& finish, Rectification /*rectification*/)
      : max_(_mm256_set1_epi8(static_cast<char>(static_cast<int>(finish.max)))),
        zero_point_(_mm256_set1_epi8(static_cast<char>(finish.zero_point))) {}

 private:
  friend Avx2TileWriter;

  // The multiply-add leaves the addend alone here, so one product serves all rows of a tile.
  TWITE_INLINE static __m256i round(Words sums, const float* multipliers) {
    const auto factors = load<Floats>(multipliers);
    return _mm256_cvtps_epi32(_mm256_fmsub_ps(as<Floats>(sums), factors, factors * 0x1p23F));
  }
  template <class Rounded>
  TWITE_INLINE __m256i pack(Rounded rounded) const {
    const __m256i levels = _mm256_packus_epi16(_mm256_packs_epi32(rounded(0), rounded(1)),
                                               _mm256_packs_epi32(rounded(2), rounded(3)));
    return _mm256_add_epi8(_mm256_min_epu8(levels, max_), zero_point_);
  }

  __m256i max_;
  __m256i zero_point_;
};

}  // namespace
}  // namespace twite::cpu
