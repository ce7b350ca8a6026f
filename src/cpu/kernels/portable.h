#pragma once

// The compiler's generic 128-bit vectors, for any processor. `Portable` also documents what an
// `Isa` must offer. It may add `accumulate`, `min_or_nan`, `max_or_nan` and `saturate_below` (see
// simd.h), `fma_onto` (functions.h), `load_again`, a `Requantizer`, a `ShortRectifier` and a
// `Rectifier` (gemm.h), `load_centred` (map.h), `transpose` (sparse.h), `load_halves` and
// `to_halves` (halves.h), and `load_shorts` and `to_shorts` (shorts.h).

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

struct Portable : Vectors<4> {
  // The registers that a tile of the matrix product may fill with sums, and its greatest width.
  static constexpr int kSums = 8;
  static constexpr int kPanelVectors = 2;
  static constexpr int kDepthwisePixels = 4;
  static constexpr int kBundled = 2;  // The vectors that go through a formula side by side.

  // Fused or not. Only float results and exact integers may depend on it.
  TWITE_INLINE static Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }
  // If either is NaN, these give `b`.
  TWITE_INLINE static Floats min(Floats a, Floats b) { return a < b ? a : b; }
  TWITE_INLINE static Floats max(Floats a, Floats b) { return a > b ? a : b; }
  TWITE_INLINE static Floats reciprocal(Floats x) { return 1 / x; }
  TWITE_INLINE static Floats sqrt(Floats x) {
    return Floats{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
                  __builtin_sqrtf(x[3])};
  }
  // To nearest even below 2^22.
  TWITE_INLINE static Ints round(Floats x) {
    return as<Ints>(as<Words>(x + 0x1.8p23F) - 0x4B400000);
  }
  // Keeps a loaded value in a register, where the compiler would load it again for each use.
  TWITE_INLINE static Floats pin(Floats x) { return x; }

  // Adds to each lane the two products of its pairs of int16.
  TWITE_INLINE static Words dot_pairs(Words sums, Words a, Words b) {
#ifdef __SSE2__
    return sums + as<Words>(__builtin_ia32_pmaddwd128(as<Shorts>(a), as<Shorts>(b)));
#else
    const auto low = [](Words pairs) { return as<Ints>(pairs << 16) >> 16; };
    const auto high = [](Words pairs) { return as<Ints>(pairs) >> 16; };
    return sums + as<Words>(low(a) * low(b)) + as<Words>(high(a) * high(b));
#endif
  }

  // One uint8 for each lane.
  TWITE_INLINE static Ints load_bytes(const std::byte* from) {
    const auto bytes = as<Bytes>(Words{load<uint32_t>(from)});
    const auto shorts = as<Shorts>(__builtin_shufflevector(bytes, Bytes{}, 0, 16, 1, 17, 2, 18, 3,
                                                           19, 4, 20, 5, 21, 6, 22, 7, 23));
    return as<Ints>(__builtin_shufflevector(shorts, Shorts{}, 0, 8, 1, 9, 2, 10, 3, 11));
  }
  TWITE_INLINE static Shorts load_int8_as_shorts(const std::byte* from) {
    const auto bytes = as<Bytes>(Vector<uint64_t, 2>{load<uint64_t>(from)});
    return as<Shorts>(__builtin_shufflevector(bytes, bytes, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5,
                                              21, 6, 22, 7, 23)) >>
           8;
  }

  // Fewer floats than a vector has, and zeros. It reads no further.
  TWITE_INLINE static Floats load_first(const float* from, int count) {
    return Floats{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
  }

  // These store the first `count` lanes.
  TWITE_INLINE static void store_floats(std::byte* to, Floats value, int count) {
    count == kLanes ? store(to, value) : store_by_halves(to, value, count);
  }
  // The low byte of each lane.
  TWITE_INLINE static void store_bytes(std::byte* to, Ints value, int count) {
    auto pairs = as<Vector<uint64_t, 2>>(value & 0xFF);
    pairs |= pairs >> 24;
    store_packed<kLanes>(to, (pairs[0] & 0xFFFF) | pairs[1] << 16, count);
  }
  TWITE_INLINE static void store_first(std::byte* to, Bytes value, int count) {
    std::memcpy(to, &value, count);
  }

  // 256 bytes, indexed by a vector of them.
  class Table {
   public:
    explicit Table(const uint8_t* entries) : entries_(entries) {}
    TWITE_INLINE Bytes operator[](Bytes indices) const {
      const auto halves = as<Vector<uint64_t, 2>>(indices);
      return as<Bytes>(Vector<uint64_t, 2>{eight_entries(halves[0]), eight_entries(halves[1])});
    }

   private:
    // In an integer, because each byte that is put into a vector would pass through memory.
    TWITE_INLINE uint64_t eight_entries(uint64_t indices) const {
      uint64_t entries = 0;
      TWITE_UNROLL for (int bit = 0; bit < 64; bit += 8) entries |=
          uint64_t{entries_[indices >> bit & 0xFF]} << bit;
      return entries;
    }

    const uint8_t* entries_;
  };
};

}  // namespace
}  // namespace twite::cpu
