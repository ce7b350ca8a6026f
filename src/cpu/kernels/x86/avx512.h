#pragma once

// AVX-512 with its BW, DQ and VL parts, as on every processor that has it since Skylake.

// GCC 12 warns of the undefined vectors inside its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

struct Avx512 : Vectors<16> {
  static constexpr int kSums = 24;
  static constexpr int kPanelVectors = 4;
  static constexpr int kDepthwisePixels = 8;
  static constexpr int kBundled = 2;

  TWITE_INLINE static Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
  TWITE_INLINE static Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
  TWITE_INLINE static Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
  // An estimate and one step of Newton's method take a third of the time of a division.
  TWITE_INLINE static Floats reciprocal(Floats x) {
    const Floats estimate = _mm512_rcp14_ps(x);
    return fma(estimate, _mm512_fnmadd_ps(x, estimate, splat<Floats>(1)), estimate);
  }
  TWITE_INLINE static Floats sqrt(Floats x) { return _mm512_sqrt_ps(x); }
  TWITE_INLINE static Ints round(Floats x) { return as<Ints>(_mm512_cvtps_epi32(x)); }
  TWITE_INLINE static Floats pin(Floats x) {
    asm("" : "+v"(x));
    return x;
  }

  // One unit of assembly, or the compiler computes several products first and spills the sums.
  TWITE_INLINE static Words dot_pairs(Words sums, Words a, Words b) {
    Words products;
    asm("vpmaddwd %2, %3, %1\n\tvpaddd %1, %0, %0" : "+v"(sums), "=&v"(products) : "v"(a), "v"(b));
    return sums;
  }

  // In int16, the two products of each pair of a uint8 and an int8. They must not saturate.
  TWITE_INLINE static Words dot_byte_pairs(Words sums, Words unsigned_bytes, Words signed_bytes) {
    Words products;
    asm("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
        : "+v"(sums), "=&v"(products)
        : "v"(unsigned_bytes), "v"(signed_bytes));
    return sums;
  }
  TWITE_INLINE static Words add_short_neighbours(Words shorts) {
    return as<Words>(_mm512_madd_epi16(as<__m512i>(shorts), _mm512_set1_epi16(1)));
  }

  TWITE_INLINE static Ints load_bytes(const std::byte* from) {
    return as<Ints>(_mm512_cvtepu8_epi32(load<__m128i>(from)));
  }
  TWITE_INLINE static Shorts load_int8_as_shorts(const std::byte* from) {
    return as<Shorts>(_mm512_cvtepi8_epi16(load<__m256i>(from)));
  }

  TWITE_INLINE static Ints load_shorts(const std::byte* from) {
    return as<Ints>(_mm512_cvtepi16_epi32(load<__m256i>(from)));
  }
  TWITE_INLINE static Floats load_halves(const std::byte* from) {
    return _mm512_cvtph_ps(load<__m256i>(from));
  }
  TWITE_INLINE static Floats load_first(const float* from, int count) {
    return _mm512_maskz_loadu_ps((1U << count) - 1, from);
  }

  TWITE_INLINE static void store_floats(std::byte* to, Floats value, int count) {
    _mm512_mask_storeu_ps(to, (1U << count) - 1, value);
  }
  TWITE_INLINE static void store_bytes(std::byte* to, Ints value, int count) {
    _mm512_mask_cvtepi32_storeu_epi8(to, (1U << count) - 1, as<__m512i>(value));
  }
  TWITE_INLINE static void store_first(std::byte* to, Bytes value, int count) {
    _mm512_mask_storeu_epi8(to, ~uint64_t{0} >> (64 - count), as<__m512i>(value));
  }

  // The table is held as 128 pairs of bytes, and the even and odd bytes of a vector are looked up
  // apart, because only later processors can permute bytes.
  class Table {
   public:
    explicit Table(const uint8_t* entries)
        : quarters_{load<__m512i>(entries), load<__m512i>(entries + 64),
                    load<__m512i>(entries + 128), load<__m512i>(entries + 192)} {}
    TWITE_INLINE Bytes operator[](Bytes indices) const {
      const auto both = as<Halves>(indices);
      return as<Bytes>((entry(both) & 0xFF) | entry(both >> 8) << 8);
    }

   private:
    using Halves = Vector<uint16_t, 32>;

    // For the index in each low byte, its entry in that low byte.
    TWITE_INLINE Halves entry(Halves indices) const {
      const auto pair = as<__m512i>(indices >> 1);
      const auto first = as<Halves>(_mm512_permutex2var_epi16(quarters_[0], pair, quarters_[1]));
      const auto second = as<Halves>(_mm512_permutex2var_epi16(quarters_[2], pair, quarters_[3]));
      return ((indices & 0x80) != 0 ? second : first) >> (indices << 3 & 8);
    }

    __m512i quarters_[4];
  };
};

}  // namespace
}  // namespace twite::cpu
