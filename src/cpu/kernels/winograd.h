#pragma once

// The transforms of Winograd's minimal filtering for 3x3 convolutions (Lavin and Gray, 2015). Each
// is a rule along one axis, applied to the columns of a tile and then to its rows.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

// F(2, 3). It only adds and subtracts, so it is exact in integers.
struct TwoOutputs {
  static constexpr int kOutputs = 2;
  static constexpr int kSize = 4;

  template <class Isa, class V>
  TWITE_INLINE static void spread(const V (&d)[4], V (&t)[4]) {
    t[0] = d[0] - d[2];
    t[1] = d[1] + d[2];
    t[2] = d[2] - d[1];
    t[3] = d[1] - d[3];
  }
  template <class Isa, class V>
  TWITE_INLINE static void gather(const V (&m)[4], V (&y)[2]) {
    y[0] = m[0] + m[1] + m[2];
    y[1] = m[1] - m[2] - m[3];
  }
  // The filter's taps, from its transform at the first three points and the last.
  template <class V>
  TWITE_INLINE static void recover(const V (&u)[4], V (&g)[3]) {
    g[0] = u[0];
    g[1] = u[1] - u[2];
    g[2] = u[3];
  }
};

// F(4, 3), at the points 0, 1, -1, 2, -2 and infinity.
struct FourOutputs {
  static constexpr int kOutputs = 4;
  static constexpr int kSize = 6;

  template <class Isa, class V>
  TWITE_INLINE static void spread(const V (&d)[6], V (&t)[6]) {
    const V even_at_one = Isa::fma(d[2], splat<V>(-4), d[4]);
    const V odd_at_one = Isa::fma(d[1], splat<V>(-4), d[3]);
    const V even_at_two = d[4] - d[2];
    const V odd_at_two = d[3] - d[1];
    t[0] = Isa::fma(d[0] - d[2], splat<V>(4), even_at_two);
    t[1] = even_at_one + odd_at_one;
    t[2] = even_at_one - odd_at_one;
    t[3] = Isa::fma(odd_at_two, splat<V>(2), even_at_two);
    t[4] = Isa::fma(odd_at_two, splat<V>(-2), even_at_two);
    t[5] = Isa::fma(odd_at_two, splat<V>(-4), d[5] - d[3]);
  }
  template <class Isa, class V>
  TWITE_INLINE static void gather(const V (&m)[6], V (&y)[4]) {
    const V even_at_one = m[1] + m[2];
    const V odd_at_one = m[1] - m[2];
    const V even_at_two = m[3] + m[4];
    const V odd_at_two = m[3] - m[4];
    y[0] = m[0] + even_at_one + even_at_two;
    y[1] = Isa::fma(odd_at_two, splat<V>(2), odd_at_one);
    y[2] = Isa::fma(even_at_two, splat<V>(4), even_at_one);
    y[3] = Isa::fma(odd_at_two, splat<V>(8), odd_at_one) + m[5];
  }
  template <class V>
  TWITE_INLINE static void recover(const V (&u)[4], V (&g)[3]) {
    g[0] = u[0] * 4;
    g[1] = (u[2] - u[1]) * 3;
    g[2] = u[3];
  }
};

// The least and the greatest magnitude among a tile's sums. They are compared as integers, in which
// order NaN lies above infinity.
template <class Isa>
struct Magnitudes {
  using Ints = typename Isa::Ints;
  // The method's error reaches 2^-18 of the greatest sum in deep layers, so a sum below 2^-16 of it
  // may truly be zero. About one tile in 300 of a trained network has such a sum by chance.
  static constexpr int32_t kTrustedSpan = 16 << 23;
  static constexpr int32_t kInfinity = 0x7F800000;

  TWITE_INLINE void add(typename Isa::Floats sums) {
    const Ints bits = as<Ints>(sums) & INT32_MAX;
    low = bits < low ? bits : low;
    high = bits > high ? bits : high;
  }
  TWITE_INLINE bool are_doubtful() const {
    const Ints lanes = (high >= kInfinity) | (low < high - kTrustedSpan);
    return fold(as<Vector<uint64_t, Isa::kLanes / 2>>(lanes),
                [](auto a, auto b) TWITE_INLINE_LAMBDA { return a | b; }) != 0;
  }

  Ints low = splat<Ints>(INT32_MAX);
  Ints high{};
};

// `V` is a vector of the packed image's elements: floats, or shorts.
template <class Isa, class Rule, class V>
void winograd_input(const WinogradArgs& shared) {
  constexpr int kSize = Rule::kSize;
  const WinogradArgs args = shared;
  const int64_t channel_bytes = args.channels * sizeof(V{}[0]);
  std::byte* tile = args.tiles;
  for (int x = 0; x < args.width; x += Rule::kOutputs, tile += args.tile_stride) {
    for (int64_t c = 0; c < channel_bytes; c += sizeof(V)) {
      V columns[kSize][kSize];
      const std::byte* from = args.image + x * args.pixel_stride + c;
      TWITE_UNROLL for (int j = 0; j < kSize; ++j, from += args.pixel_stride) {
        V column[kSize];
        TWITE_UNROLL for (int i = 0; i < kSize; ++i) column[i] =
            load<V>(from + i * args.row_stride);
        Rule::template spread<Isa>(column, columns[j]);
      }
      std::byte* to = tile + c;
      TWITE_UNROLL for (int i = 0; i < kSize; ++i) {
        V row[kSize];
        V spread[kSize];
        TWITE_UNROLL for (int j = 0; j < kSize; ++j) row[j] = columns[j][i];
        Rule::template spread<Isa>(row, spread);
        TWITE_UNROLL for (int j = 0; j < kSize; ++j, to += args.position_stride)
            store(to, spread[j]);
      }
    }
  }
}

// Integer filters are transformed with twice the usual matrix, to stay whole, so their sums come
// out four times too large.
template <class Isa, class Rule, class Elements>
void winograd_output(const WinogradArgs& shared) {
  using Floats = typename Isa::Floats;
  using V = std::conditional_t<Elements::kSize == 1, typename Isa::Words, Floats>;
  constexpr int kSize = Rule::kSize;
  constexpr int kOutputs = Rule::kOutputs;
  const WinogradArgs args = shared;
  const typename Elements::Writer writer(args.finish);
  const std::byte* tile = args.tiles;
  for (int x = 0; x < args.width; x += kOutputs, tile += args.tile_stride) {
    unsigned doubts = 0;
    for (int c = 0; c < args.channels; c += Isa::kLanes) {
      V rows[kSize][kOutputs];
      const std::byte* from = tile + c * 4;
      TWITE_UNROLL for (int i = 0; i < kSize; ++i) {
        V row[kSize];
        TWITE_UNROLL for (int j = 0; j < kSize; ++j, from += args.position_stride) row[j] =
            load<V>(from);
        Rule::template gather<Isa>(row, rows[i]);
      }
      const auto bias = load<V>(static_cast<const std::byte*>(args.bias) + c * 4);
      const int count = least(args.channels - c, Isa::kLanes);
      Magnitudes<Isa> magnitudes;
      TWITE_UNROLL for (int j = 0; j < kOutputs; ++j) {
        if (x + j >= args.width) break;
        V column[kSize];
        V sums[kOutputs];
        TWITE_UNROLL for (int i = 0; i < kSize; ++i) column[i] = rows[i][j];
        Rule::template gather<Isa>(column, sums);
        std::byte* to = args.image + (x + j) * args.pixel_stride + c * Elements::kSize;
        TWITE_UNROLL for (int i = 0; i < kOutputs; ++i, to += args.row_stride) {
          if (i >= args.height) break;
          if constexpr (Elements::kSize == 1) {
            const V sum = as<V>(as<typename Isa::Ints>(sums[i]) >> 2) + bias;
            writer.scaled(to, to_floats<Isa>(sum) * load<Floats>(args.multipliers + c), count);
          } else {
            magnitudes.add(sums[i]);
            writer.scaled(to, sums[i] + bias, count);
          }
        }
      }
      if (Elements::kSize != 1 && magnitudes.are_doubtful()) doubts |= 1U << c / Isa::kLanes;
    }
    if constexpr (Elements::kSize != 1) args.doubts[x / kOutputs] = doubts;
  }
}

// The taps are recovered from their transform, so that no second copy of the weights is needed.
// That leaves an error of a few units in the last place of the largest. A tap within it was a zero,
// as pruning leaves them, and becomes one again.
template <class Isa, class Rule>
TWITE_INLINE void recover_taps(InputRows transformed, typename Isa::Floats (&taps)[3][3]) {
  using Floats = typename Isa::Floats;
  constexpr int kPoints[] = {0, 1, 2, Rule::kSize - 1};
  Floats rows[4][3];
  TWITE_UNROLL for (int i = 0; i < 4; ++i) {
    Floats row[4];
    TWITE_UNROLL for (int j = 0; j < 4; ++j) row[j] = load<Floats>(
        transformed.data + (kPoints[i] * Rule::kSize + kPoints[j]) * transformed.stride);
    Rule::recover(row, rows[i]);
  }
  TWITE_UNROLL for (int j = 0; j < 3; ++j) {
    const Floats column[4] = {rows[0][j], rows[1][j], rows[2][j], rows[3][j]};
    Rule::recover(column, taps[j]);
  }
  const auto magnitude = [](Floats x) TWITE_INLINE_LAMBDA { return Isa::max(x, -x); };
  Floats largest{};
  TWITE_UNROLL for (int tap = 0; tap < 9; ++tap) {
    largest = Isa::max(magnitude(taps[tap / 3][tap % 3]), largest);
  }
  TWITE_UNROLL for (int tap = 0; tap < 9; ++tap) {
    Floats& weight = taps[tap / 3][tap % 3];
    weight = magnitude(weight) < largest * 0x1p-19F ? Floats{} : weight;
  }
}

template <class Isa, class Rule>
void direct_tile(const WinogradArgs& args, const DirectTileArgs& tile) {
  using Floats = typename Isa::Floats;
  constexpr int kOutputs = Rule::kOutputs;
  Floats sums[kOutputs][kOutputs] = {};
  for (int input = 0; input < tile.inputs; ++input) {
    Floats taps[3][3];  // By column, then by row.
    recover_taps<Isa, Rule>({tile.weights.data + input * tile.input_stride, tile.weights.stride},
                            taps);
    for (int y = 0; y < kOutputs; ++y) {
      TWITE_UNROLL for (int tap = 0; tap < 9; ++tap) {
        const float* pixel =
            tile.pixels + ((y + tap / 3) * Rule::kSize + tap % 3) * tile.inputs + input;
        TWITE_UNROLL for (int x = 0; x < kOutputs; ++x, pixel += tile.inputs) sums[y][x] =
            Isa::fma(splat<Floats>(*pixel), taps[tap % 3][tap / 3], sums[y][x]);
      }
    }
  }
  const typename FloatElements<Isa>::Writer writer(args.finish);
  for (int y = 0; y < least(args.height, kOutputs); ++y) {
    for (int x = 0; x < least(args.width, kOutputs); ++x) {
      writer.scaled(args.image + y * args.row_stride + x * args.pixel_stride,
                    sums[y][x] + load<Floats>(args.bias), least(args.channels, Isa::kLanes));
    }
  }
}

}  // namespace
}  // namespace twite::cpu
