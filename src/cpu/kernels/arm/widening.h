#pragma once

// The integer products of NEON without its dot product. The `Isa` offers these, on the low or the
// high half of their operands, as volatile assembly so that they stay in the order written:
//
//   multiply_bytes(half, products, a, b)   int8 times int8, as int16
//   add_byte_products(half, sums, a, b)    the same, added to int16
//   add_short_products(half, sums, a, b)   int16 times int16, added to int32
//
// and these, on whole vectors:
//
//   add_short_pairs(sums, shorts)          each two neighbours, added to int32
//   add_pairs(a, b)                        the sums of neighbours in `a`, then in `b`
//   spread_words(from, words)              one or two words, each as an `Isa::Spread` for `a`

#include <arm_neon.h>

#include "cpu/kernels/gemm.h"
#include "cpu/kernels/narrow_hybrid.h"

namespace twite::cpu {
namespace {

// Products are twice as wide as their factors, so each column has two sums until the end.
template <class Isa>
struct WideningInnerLoop {
  using Totals = typename Isa::Words;
  struct Sums {
    Totals halves[2];
  };
  static constexpr int kWeightBytes = 16;
  // Cortex-A72 and A76 have one unit that multiplies integers, half a vector in each cycle.
  static constexpr float kCycles = 2;

  static constexpr int tile_rows(int width) { return Isa::kWideningRows[width - 1]; }

  TWITE_INLINE static Sums start(Totals initial) {
    const auto words = as<uint32x4_t>(initial);
    return {
        {as<Totals>(vmovl_u32(vget_low_u32(words))), as<Totals>(vmovl_u32(vget_high_u32(words)))}};
  }
  TWITE_INLINE static Totals total(Sums sums) {
    return Isa::add_pairs(sums.halves[0], sums.halves[1]);
  }
};

template <class Isa>
struct WideningPairs : WideningInnerLoop<Isa> {
  using Words = typename Isa::Words;
  using Sums = typename WideningInnerLoop<Isa>::Sums;
  static constexpr int kStepsAtOnce = 1;

  template <int Steps, int Rows, int Width>
  TWITE_INLINE static void advance(Sums (&sums)[Rows][Width], const std::byte* const (&lhs)[Rows],
                                   ptrdiff_t at, const std::byte* panel) {
    Words weights[Width];
    TWITE_UNROLL for (int v = 0; v < Width; ++v) weights[v] = load<Words>(panel + 16 * v);
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
      typename Isa::Spread word[1];
      Isa::spread_words(lhs[r] + at, word);
      TWITE_UNROLL for (int v = 0; v < Width; ++v) {
        Isa::add_short_products(0, sums[r][v].halves[0], word[0], weights[v]);
        Isa::add_short_products(1, sums[r][v].halves[1], word[0], weights[v]);
      }
    }
  }
};

// Bytes are multiplied as they are, which is twice as fast as after widening them. The products of
// two steps are added in int16, and a second unit adds those to the sums.
template <class Isa>
struct WideningQuads : WideningInnerLoop<Isa> {
  using Words = typename Isa::Words;
  using Sums = typename WideningInnerLoop<Isa>::Sums;
  static constexpr int kStepsAtOnce = 2;

  TWITE_INLINE static Sums add(Sums sums, Words lhs, Words weights) {
    typename Isa::Shorts products = scratch_register();
    Isa::multiply_bytes(0, products, lhs, weights);
    Isa::add_short_pairs(sums.halves[0], products);
    Isa::multiply_bytes(1, products, lhs, weights);
    Isa::add_short_pairs(sums.halves[1], products);
    return sums;
  }

  // Each half of a vector of sums takes three dependent instructions. Those of successive halves
  // overlap like the stages of a pipeline, since Cortex-A72 can send only one instruction a cycle
  // to each unit, and in order.
  template <int Steps, int Rows, int Width>
  TWITE_INLINE static void advance(Sums (&sums)[Rows][Width], const std::byte* const (&lhs)[Rows],
                                   ptrdiff_t at, const std::byte* panel) {
    constexpr int kInRow = 2 * Width;
    constexpr int kHalves = Rows * kInRow;
    constexpr int kLag = Isa::kWideningLag;
    constexpr int kInFlight = kLag + 1;
    Words weights[Steps][Width];
    TWITE_UNROLL for (int i = 0; i < Steps * Width; ++i) weights[i / Width][i % Width] =
        load<Words>(panel + 16 * i);
    typename Isa::Spread words[Rows][Steps];
    Isa::spread_words(lhs[0] + at, words[0]);
    typename Isa::Shorts products[kInFlight];
    TWITE_UNROLL for (auto& product : products) product = scratch_register();
    TWITE_UNROLL for (int i = 0; i < kHalves + kLag; ++i) {
      if (const int r = i / kInRow; i < kHalves) {
        Isa::multiply_bytes(i % 2, products[i % kInFlight], words[r][0],
                            weights[0][i % kInRow / 2]);
        if (i % kInRow == kInRow - kLag / 2 - 1 && r + 1 < Rows)
          Isa::spread_words(lhs[r + 1] + at, words[r + 1]);
      }
      if (const int j = i - 1; Steps == 2 && j >= 0 && j < kHalves) {
        Isa::add_byte_products(j % 2, products[j % kInFlight], words[j / kInRow][Steps - 1],
                               weights[Steps - 1][j % kInRow / 2]);
      }
      if (const int j = i - kLag; j >= 0)
        Isa::add_short_pairs(sums[j / kInRow][j % kInRow / 2].halves[j % 2],
                             products[j % kInFlight]);
    }
  }

 private:
  // Products take turns in a few of these. If each had a variable of its own, GCC would copy some.
  TWITE_INLINE static typename Isa::Shorts scratch_register() {
    typename Isa::Shorts anything;
    asm volatile("" : "=w"(anything));
    return anything;
  }
};

// A LevelDot. The products of a whole group are added in int16.
template <class Isa>
struct WideningLevelDot {
  using Words = typename Isa::Words;
  using Spread = typename Isa::Spread;
  struct Sums {
    typename Isa::Shorts halves[2];
  };
  static constexpr int kRows = Isa::kSums / 6 > 2 ? Isa::kSums / 6 : 2;

  TWITE_INLINE static Spread spread(const int8_t* quad) {
    Spread word[1];
    Isa::spread_words(reinterpret_cast<const std::byte*>(quad), word);
    return word[0];
  }
  TWITE_INLINE static Sums add(Sums sums, Words levels, Spread quad) {
    Isa::add_byte_products(0, sums.halves[0], quad, levels);
    Isa::add_byte_products(1, sums.halves[1], quad, levels);
    return sums;
  }
  TWITE_INLINE static Words total(Sums sums) {
    Words halves[2] = {};
    Isa::add_short_pairs(halves[0], sums.halves[0]);
    Isa::add_short_pairs(halves[1], sums.halves[1]);
    return Isa::add_pairs(halves[0], halves[1]);
  }
};

}  // namespace
}  // namespace twite::cpu
