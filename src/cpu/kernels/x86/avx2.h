#pragma once

// AVX2 with FMA and F16C.

#include <immintrin.h>

#include "cpu/kernels/x86/requantizer.h"

namespace twite::cpu {
namespace {

struct Avx2 : Vectors<8> {
  using Requantizer = Avx2Requantizer;
  using Rectifier = Avx2Rectifier;
  static constexpr int kSums = 12;
  static constexpr int kPanelVectors = 2;
  static constexpr int kDepthwisePixels = 7;
  static constexpr int kBundled = 3;

  TWITE_INLINE static Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
  TWITE_INLINE static Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
  TWITE_INLINE static Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
  TWITE_INLINE static Floats reciprocal(Floats x) { return 1 / x; }
  TWITE_INLINE static Floats sqrt(Floats x) { return _mm256_sqrt_ps(x); }
  TWITE_INLINE static Ints round(Floats x) { return as<Ints>(_mm256_cvtps_epi32(x)); }
  TWITE_INLINE static Floats pin(Floats x) {
    asm("" : "+x"(x));
    return x;
  }

  // One unit of assembly, or the compiler computes several products first and spills the sums.
  TWITE_INLINE static Words dot_pairs(Words sums, Words a, Words b) {
    Words products;
    asm("vpmaddwd %2, %3, %1\n\tvpaddd %1, %0, %0" : "+x"(sums), "=&x"(products) : "x"(a), "x"(b));
    return sums;
  }

  // In int16, the two products of each pair of a uint8 and an int8. They must not saturate.
  TWITE_INLINE static Words dot_byte_pairs(Words sums, Words unsigned_bytes, Words signed_bytes) {
    Words products;
    asm("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
        : "+x"(sums), "=&x"(products)
        : "x"(unsigned_bytes), "x"(signed_bytes));
    return sums;
  }
  TWITE_INLINE static Words add_short_neighbours(Words shorts) {
    return as<Words>(_mm256_madd_epi16(as<__m256i>(shorts), _mm256_set1_epi16(1)));
  }

  TWITE_INLINE static Ints load_bytes(const std::byte* from) {
    const auto* bytes = static_cast<const __m128i*>(with_spare_lanes<8>(from));
    return as<Ints>(_mm256_cvtepu8_epi32(_mm_loadl_epi64(bytes)));
  }
  TWITE_INLINE static Floats load_halves(const std::byte* from) {
    return _mm256_cvtph_ps(load<__m128i>(from));
  }
  TWITE_INLINE static Shorts load_int8_as_shorts(const std::byte* from) {
    return as<Shorts>(_mm256_cvtepi8_epi16(load<__m128i>(from)));
  }

  TWITE_INLINE static Ints load_shorts(const std::byte* from) {
    return as<Ints>(_mm256_cvtepi16_epi32(load<__m128i>(from)));
  }
  TWITE_INLINE static Vector<int16_t, kLanes> to_shorts(Ints x) {
    return as<Vector<int16_t, kLanes>>(
        _mm_packs_epi32(as<__m128i>(half<0>(x)), _mm256_extracti128_si256(as<__m256i>(x), 1)));
  }

  TWITE_INLINE static Floats load_first(const float* from, int count) {
    return _mm256_maskload_ps(from, as<__m256i>(Ints{0, 1, 2, 3, 4, 5, 6, 7} < count));
  }

  // Masked stores are slow on AMD's processors.
  TWITE_INLINE static void store_floats(std::byte* to, Floats value, int count) {
    count == kLanes ? store(to, value) : store_by_halves(to, value, count);
  }
  TWITE_INLINE static void store_bytes(std::byte* to, Ints value, int count) {
    const __m256i low_bytes =
        _mm256_shuffle_epi8(as<__m256i>(value), _mm256_set1_epi32(0x0C080400));
    const __m128i joined = _mm_unpacklo_epi32(_mm256_castsi256_si128(low_bytes),
                                              _mm256_extracti128_si256(low_bytes, 1));
    store_packed<kLanes>(to, _mm_cvtsi128_si64(joined), count);
  }
  TWITE_INLINE static void store_first(std::byte* to, Bytes value, int count) {
    count == sizeof value ? store(to, value) : store_by_halves(to, value, count);
  }

  // A shuffle looks up sixteen entries, and gives zero where the index has its top bit set. The
  // saturating addition sets that bit for the indices that belong to the other fifteen rows.
  class Table {
   public:
    explicit Table(const uint8_t* entries) : entries_(entries) {}
    TWITE_INLINE Bytes operator[](Bytes indices) const {
      __m256i result{};
      TWITE_UNROLL for (int row = 0; row < 16; ++row, indices -= 16) {
        const __m256i entries = _mm256_broadcastsi128_si256(load<__m128i>(entries_ + 16 * row));
        result |= _mm256_shuffle_epi8(
            entries, _mm256_adds_epu8(as<__m256i>(indices), _mm256_set1_epi8(0x70)));
      }
      return as<Bytes>(result);
    }

   private:
    const uint8_t* entries_;
  };
};

}  // namespace
}  // namespace twite::cpu
