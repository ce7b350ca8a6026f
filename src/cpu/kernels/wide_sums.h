#pragma once

// What surrounds the product of pairs when the input has 16 bits. cpu/steps/wide_gemm.h says how
// the parts fit together.

#include "cpu/kernels/shorts.h"

namespace twite::cpu {
namespace {

inline constexpr int32_t kLowMask = (1 << kLowBits) - 1;

// The float nearest to high * 2^24 + low. Each half is exact in float32 after the carry, so their
// sum is rounded once, as that of a 64-bit integer is.
template <class Isa, class Ints>
TWITE_INLINE typename Isa::Floats join_halves(Ints high, Ints low) {
  using Floats = typename Isa::Floats;
  return Isa::fma(to_floats<Isa>(high + (low >> kLowBits)), splat<Floats>(1 << kLowBits),
                  to_floats<Isa>(low & kLowMask));
}

template <class Isa>
void carry(const WideSums& shared) {
  using Ints = typename Isa::Ints;
  const WideSums sums = shared;
  for (int r = 0; r < sums.rows; ++r) {
    for (int c = 0; c < sums.width; c += Isa::kLanes) {
      const int at = r * sums.width + c;
      auto high = load<Ints>(sums.high.data + r * sums.high.stride + 4 * c);
      auto low = load<Ints>(sums.low + at);
      if (sums.upper != nullptr) {
        const auto upper = load<Ints>(sums.upper + at);
        high += upper >> (kLowBits - 8);
        low += (upper & kLowMask >> 8) << 8;
      }
      store(sums.carried + at, high + (low >> kLowBits));
      store(sums.low + at, low & kLowMask);
    }
  }
}

template <class Isa>
void requantize_wide(const WideSums& shared, const WideResults& results) {
  using Ints = typename Isa::Ints;
  const WideSums sums = shared;
  const OutputRows out = results.out;
  const typename ShortElements<Isa>::Writer writer(results.finish);
  for_vectors<Isa::kLanes>(results.columns, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
    const auto multipliers = load<typename Isa::Floats>(results.multipliers + c);
    for (int64_t r = 0; r < sums.rows; ++r) {
      const auto total = join_halves<Isa>(load<Ints>(sums.high.data + r * sums.high.stride + 4 * c),
                                          load<Ints>(sums.low + r * sums.width + c));
      writer.scaled(out.data + r * out.stride + 2 * c, total * multipliers, count);
    }
  });
}

// The first `bytes` of a vector, which are fewer than all, and zeros. It reads nothing from `end`
// on, because a model's weights have no spare bytes.
template <class V>
TWITE_INLINE V load_last_weights(const std::byte* from, int bytes, const std::byte* end) {
  static constexpr int64_t kOnesThenZeros[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
  if (end - from >= ptrdiff_t{sizeof(V)}) {
    return load<V>(from) & load<V>(reinterpret_cast<const std::byte*>(kOnesThenZeros + 8) - bytes);
  }
  V weights = {};
  std::memcpy(&weights, from, bytes);
  return weights;
}

template <int First, class V, int... Lane>
TWITE_INLINE V interleave(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * sizeof...(Lane))...);
}

// Interleaving the upper half of a square with the lower, log2(side) times, transposes it.
template <class V, int Side>
TWITE_INLINE void transpose_square(V (&square)[Side]) {
  constexpr std::make_integer_sequence<int, Side> kEachLane;
  TWITE_UNROLL for (int round = 0; round < __builtin_ctz(Side); ++round) {
    V before[Side];
    TWITE_UNROLL for (int i = 0; i < Side; ++i) before[i] = square[i];
    TWITE_UNROLL for (int i = 0; i < Side / 2; ++i) {
      square[2 * i] = interleave<0>(before[i], before[i + Side / 2], kEachLane);
      square[2 * i + 1] = interleave<Side / 2>(before[i], before[i + Side / 2], kEachLane);
    }
  }
}

// `Pair` holds two weights. Columns beyond the last repeat it.
template <class Isa, class Pair>
void pack_pairs(const StoredColumns& shared, const PairPanels& shared_panels) {
  constexpr int kLanes = Isa::kLanes;
  using Pairs = Vector<Pair, kLanes>;
  const StoredColumns stored = shared;
  const PairPanels panels = shared_panels;
  const int bytes = stored.length * static_cast<int>(sizeof(Pair) / 2);
  for (int c = 0; c < stored.count; c += kLanes) {
    const std::byte* columns[kLanes];
    TWITE_UNROLL for (int i = 0; i < kLanes; ++i) columns[i] =
        stored.columns.data + least(c + i, stored.count - 1) * stored.columns.stride;
    int64_t to = int64_t{c} * 4;
    for (int at = 0; at < bytes; at += sizeof(Pairs)) {
      Pairs square[kLanes];
      if (bytes - at >= int{sizeof(Pairs)}) {
        TWITE_UNROLL for (int i = 0; i < kLanes; ++i) square[i] = load<Pairs>(columns[i] + at);
      } else {
        TWITE_UNROLL for (int i = 0; i < kLanes; ++i) square[i] =
            load_last_weights<Pairs>(columns[i] + at, bytes - at, stored.end);
      }
      transpose_square(square);
      TWITE_UNROLL for (int i = 0; i < kLanes; ++i, to += panels.step_bytes) {
        const Pairs pairs = square[i];
        if constexpr (sizeof(Pair) == 2) {
          store(panels.lower + to,
                Isa::load_int8_as_shorts(reinterpret_cast<const std::byte*>(&pairs)));
        } else {
          store(panels.lower + to, as<typename Isa::Shorts>(pairs) & 0xFF);
          store(panels.upper + to, as<typename Isa::Shorts>(pairs) >> 8);
        }
      }
    }
  }
}

// The lanes lie along the depth, so that the weights need no transposition.
template <class Isa>
void add_dot_products(const StoredColumns& shared, const std::byte* row, int32_t* sums) {
  using Words = typename Isa::Words;
  constexpr int kAtOnce = 4;
  constexpr int kTerms = 2 * Isa::kLanes;
  const StoredColumns stored = shared;
  const int64_t ahead = stored.count * stored.columns.stride;
  for (int c = 0; c < stored.count; c += kAtOnce) {
    const std::byte* columns[kAtOnce];
    TWITE_UNROLL for (int i = 0; i < kAtOnce; ++i) columns[i] =
        stored.columns.data + least(c + i, stored.count - 1) * stored.columns.stride;
    Words lanes[kAtOnce] = {};
    const auto add = [&](int i, int at, const void* weights) TWITE_INLINE_LAMBDA {
      const auto wide = Isa::load_int8_as_shorts(static_cast<const std::byte*>(weights));
      lanes[i] = Isa::dot_pairs(lanes[i], load<Words>(row + 2 * at), as<Words>(wide));
    };
    int at = 0;
    for (; at + kTerms <= stored.length; at += kTerms) {
      TWITE_UNROLL for (int i = 0; i < kAtOnce; ++i) {
        if (at % 64 == 0) __builtin_prefetch(columns[i] + at + ahead);
        add(i, at, columns[i] + at);
      }
    }
    TWITE_UNROLL for (int i = 0; i < kAtOnce; ++i) {
      if (at < stored.length) {
        const auto last = load_last_weights<Vector<uint8_t, kTerms>>(
            columns[i] + at, stored.length - at, stored.end);
        add(i, at, &last);
      }
      sums[c + i] += static_cast<int32_t>(fold(lanes[i], kSum));
    }
  }
}

// The arithmetic of a depthwise convolution, for the loops of depthwise.h.
template <class Isa>
struct WideTaps {
  using Values = typename Isa::Ints;
  using Sums = Values;
  static constexpr int kChannels = Isa::kLanes;
  static constexpr int kSize = 2;
  static constexpr int kPixels = Isa::kDepthwisePixels;

  // The input has no zero point.
  struct Reader {
    explicit Reader(const ByteFormat& /*format*/) {}
    TWITE_INLINE Values centred(const std::byte* from) const {
      return ShortElements<Isa>::levels(from);
    }
  };

  TWITE_INLINE static Sums start(const DepthwiseFilter& filter, int channel) {
    return load<Sums>(static_cast<const int32_t*>(filter.bias) + channel);
  }
  TWITE_INLINE static Values pin(Values x) { return x; }
  TWITE_INLINE static Sums add(Sums sums, Values x, Values tap) { return sums + x * tap; }

  template <int Pixels, class ForEach>
  TWITE_INLINE static void finish(Sums (&/*sums*/)[Pixels], const Finish& finish,
                                  const DepthwiseFilter& filter, int channel, int count,
                                  ForEach for_each) {
    const typename ShortElements<Isa>::Writer writer(finish);
    const auto high_bias = load<Sums>(filter.high_bias + channel);
    const auto multipliers = load<typename Isa::Floats>(filter.multipliers + channel);
    for_each([&](std::byte* to, Sums sum) TWITE_INLINE_LAMBDA {
      writer.scaled(to, join_halves<Isa>(high_bias, sum) * multipliers, count);
    });
  }
};

template <class Isa>
constexpr WideKernels wide_kernels() {
  return {.pack_bytes = pack_pairs<Isa, uint16_t>,
          .pack_shorts = pack_pairs<Isa, uint32_t>,
          .add_dot_products = add_dot_products<Isa>,
          .carry = carry<Isa>,
          .requantize = requantize_wide<Isa>};
}

}  // namespace
}  // namespace twite::cpu
