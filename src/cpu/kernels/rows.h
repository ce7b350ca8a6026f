#pragma once

// Functions that need a whole row: reductions along it, and what is normalized by them.

#include "cpu/kernels/functions.h"

namespace twite::cpu {
namespace {

inline constexpr auto kGreater = [](auto a, auto b) TWITE_INLINE_LAMBDA { return a > b ? a : b; };
inline constexpr auto kLesser = [](auto a, auto b) TWITE_INLINE_LAMBDA { return a < b ? a : b; };

template <class Isa, class V>
TWITE_INLINE V first_lanes(V value, int count, V others) {
  return count == Isa::kLanes ? value : lane_numbers<Isa>() < count ? value : others;
}

// Combines `term(column, count)` over a row. Lanes past its end count as `neutral`.
template <class Isa, class T, class Term, class Combine>
TWITE_INLINE T reduce_row(int64_t length, T neutral, Combine combine, Term term) {
  const auto nothing = splat<Vector<T, Isa::kLanes>>(neutral);
  auto result = nothing;
  for_vectors<Isa::kLanes>(length, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
    result = combine(first_lanes<Isa>(term(c, count), count, nothing), result);
  });
  return fold(result, combine);
}

template <class Isa, class Combine>
TWITE_INLINE float reduce_floats(const std::byte* row, int64_t length, float neutral,
                                 Combine combine) {
  return reduce_row<Isa>(length, neutral, combine, [row](int64_t c, int) TWITE_INLINE_LAMBDA {
    return load<typename Isa::Floats>(row + 4 * c);
  });
}

template <class Body>
TWITE_INLINE void for_rows(const RowArgs& shared, Body body) {
  const RowArgs args = shared;
  for (int64_t r = 0; r < args.rows; ++r) {
    body(args.in.data + r * args.in.stride, args.out.data + r * args.out.stride, args.columns);
  }
}

// For a positive beta. Each of the three passes waits for the fold of the one before, so each goes
// over several rows, whose folds then overlap.
template <class Isa>
void softmax(const RowArgs& shared) {
  using Floats = typename Isa::Floats;
  constexpr int kGroupBytes = 8192;
  constexpr int kMaxGroup = 16;
  const RowArgs args = shared;
  const int64_t length = args.columns;
  const float log2_base = args.parameter * 1.44269504F;
  const int64_t group = least<int64_t>(kGroupBytes / (4 * length) + 1, kMaxGroup);
  for (int64_t first = 0; first < args.rows; first += group) {
    const int64_t rows = least(args.rows - first, group);
    const auto in = [&](int r) { return args.in.data + (first + r) * args.in.stride; };
    const auto out = [&](int r) { return args.out.data + (first + r) * args.out.stride; };
    float peaks[kMaxGroup];
    float shares[kMaxGroup];
    for (int r = 0; r < rows; ++r)
      peaks[r] = reduce_floats<Isa>(in(r), length, -__builtin_inff(), kGreater);
    for (int r = 0; r < rows; ++r) {
      shares[r] =
          1 / reduce_row<Isa>(length, 0.0F, kSum,
                              [&, peak = peaks[r]](int64_t c, int count) TWITE_INLINE_LAMBDA {
                                const Floats power = Functions<Isa>::exp2_without_overflow(
                                    (load<Floats>(in(r) + 4 * c) - peak) * log2_base);
                                Isa::store_floats(out(r) + 4 * c, power, count);
                                return power;
                              });
    }
    for (int r = 0; r < rows; ++r) {
      for_vectors<Isa::kLanes>(
          length, [&, share = shares[r]](int64_t c, int count) TWITE_INLINE_LAMBDA {
            Isa::store_floats(out(r) + 4 * c, load<Floats>(out(r) + 4 * c) * share, count);
          });
    }
  }
}

template <class Isa>
void normalize(const RowArgs& args) {
  using Floats = typename Isa::Floats;
  const float epsilon = args.parameter;
  for_rows(
      args, [epsilon](const std::byte* from, std::byte* to, int64_t length) TWITE_INLINE_LAMBDA {
        const float mean = reduce_floats<Isa>(from, length, 0, kSum) / static_cast<float>(length);
        const float squares =
            reduce_row<Isa>(length, 0.0F, kSum, [&](int64_t c, int) TWITE_INLINE_LAMBDA {
              const Floats deviation = load<Floats>(from + 4 * c) - mean;
              return deviation * deviation;
            });
        const float scale = 1 / __builtin_sqrtf(squares / static_cast<float>(length) + epsilon);
        for_vectors<Isa::kLanes>(length, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
          Isa::store_floats(to + 4 * c, (load<Floats>(from + 4 * c) - mean) * scale, count);
        });
      });
}

template <class Isa>
void rms_norm(const RowArgs& args) {
  using Floats = typename Isa::Floats;
  const float epsilon = args.parameter;
  for_rows(
      args, [epsilon](const std::byte* from, std::byte* to, int64_t length) TWITE_INLINE_LAMBDA {
        const float squares =
            reduce_row<Isa>(length, 0.0F, kSum, [&](int64_t c, int) TWITE_INLINE_LAMBDA {
              const auto x = load<Floats>(from + 4 * c);
              return x * x;
            });
        const float scale = 1 / __builtin_sqrtf(squares / static_cast<float>(length) + epsilon);
        for_vectors<Isa::kLanes>(length, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
          Isa::store_floats(to + 4 * c, load<Floats>(from + 4 * c) * scale, count);
        });
      });
}

template <class Isa>
void sum(const RowArgs& args) {
  for_rows(args, [&](const std::byte* from, std::byte* to, int64_t length) TWITE_INLINE_LAMBDA {
    store(to, reduce_floats<Isa>(from, length, 0, kSum) * args.parameter);
  });
}

// As an int32, the greatest positive float is the greatest. As a uint32, the least negative one is.
// Infinity and NaN lie beyond both.
template <class Isa>
void range(const RowArgs& args) {
  using Ints = typename Isa::Ints;
  using Words = typename Isa::Words;
  constexpr uint32_t kSign = 0x80000000;
  constexpr uint32_t kInfinity = 0x7F800000;
  for_rows(args, [](const std::byte* from, std::byte* to, int64_t length) TWITE_INLINE_LAMBDA {
    auto low = splat<Words>(kSign);
    Ints high{};
    const auto take = [&](Words a, Words b) TWITE_INLINE_LAMBDA {
      low = kGreater(kGreater(a, b), low);
      high = kGreater(kGreater(as<Ints>(a), as<Ints>(b)), high);
    };
    int64_t first = 0;
    for (; first + 2 * Isa::kLanes <= length; first += 2 * Isa::kLanes)
      take(load<Words>(from + 4 * first), load<Words>(from + 4 * (first + Isa::kLanes)));
    for_vectors<Isa::kLanes>(length - first, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
      take(first_lanes<Isa>(load<Words>(from + 4 * (first + c)), count, Words{}), Words{});
    });
    const uint32_t least_bits = fold(low, kGreater);
    const uint32_t greatest_bits = fold(high, kGreater);
    const bool is_finite = least_bits < (kSign | kInfinity) && greatest_bits < kInfinity;
    store(to, least_bits);
    store(to + 4, is_finite ? as<float>(greatest_bits) : __builtin_nanf(""));
  });
}

TWITE_INLINE void store_index(std::byte* to, int32_t index, int64_t width) {
  width == 4 ? store(to, index) : store(to, int64_t{index});
}

// The first of equal values wins. NaN is passed over, and a row of nothing else gives 0.
template <class Isa>
void arg_max_floats(const RowArgs& args) {
  using Ints = typename Isa::Ints;
  for_rows(args, [width = args.index_bytes](const std::byte* from, std::byte* to,
                                            int64_t length) TWITE_INLINE_LAMBDA {
    const float peak = reduce_floats<Isa>(from, length, -__builtin_inff(), kGreater);
    const int32_t first =
        reduce_row<Isa>(length, INT32_MAX, kLesser, [&](int64_t c, int) TWITE_INLINE_LAMBDA {
          return load<typename Isa::Floats>(from + 4 * c) == peak
                     ? lane_numbers<Isa>() + static_cast<int32_t>(c)
                     : splat<Ints>(INT32_MAX);
        });
    store_index(to, first == INT32_MAX ? 0 : first, width);
  });
}

// Unlike `fold`, it stays in whole registers, since not every processor has narrower operations.
template <class V>
TWITE_INLINE int greatest_lane(V shorts) {
  if constexpr (sizeof(V) > 16) {
    return greatest_lane(kGreater(half<0>(shorts), half<1>(shorts)));
  } else {
    shorts = kGreater(shorts, __builtin_shufflevector(shorts, shorts, 4, 5, 6, 7, 0, 1, 2, 3));
    shorts = kGreater(shorts, __builtin_shufflevector(shorts, shorts, 2, 3, 0, 1, 6, 7, 4, 5));
    return kGreater(shorts, as<V>(as<Vector<uint32_t, 4>>(shorts) >> 16))[0];
  }
}

// Where a position fits in a byte, keys of 16 bits serve. Lanes past the end have the least value
// and a later position, and so never win.
template <class Isa>
void arg_max_of_few_bytes(const RowArgs& args) {
  using Keys = Vector<uint16_t, 2 * Isa::kLanes>;
  constexpr int kBytes = sizeof(Keys);
  const auto positions = as<typename Isa::Bytes>(lane_numbers<Isa>() * 0x04040404 + 0x03020100);
  const int64_t last = (args.columns - 1) / kBytes * kBytes;
  const auto last_mask = as<Keys>(positions < static_cast<uint8_t>(args.columns - last));
  const auto flip = splat<Keys>(args.format.flip * 0x0101);
  const Keys first_even = ~as<Keys>(positions) & 0xFF;
  for_rows(args, [=, width = args.index_bytes](const std::byte* from, std::byte* to, int64_t)
                     TWITE_INLINE_LAMBDA {
                       Keys even = first_even;
                       const auto keys_of = [&](Keys pairs) TWITE_INLINE_LAMBDA {
                         return kGreater(pairs << 8 | even, (pairs & 0xFF00) | (even - 1));
                       };
                       Keys best{};
                       for (int64_t at = 0; at < last; at += kBytes, even -= kBytes)
                         best = kGreater(keys_of(load<Keys>(from + at) ^ flip), best);
                       best = kGreater(keys_of((load<Keys>(from + last) ^ flip) & last_mask), best);
                       store_index(to, ~greatest_lane(best) & 0xFF, width);
                     });
}

// Each value is joined with its position counted backwards, so one maximum finds both.
template <class Isa>
void arg_max_bytes(const RowArgs& args) {
  if (args.columns <= 256) return arg_max_of_few_bytes<Isa>(args);
  const int32_t flip = args.format.flip << 23 | kMaxArgMaxLength;
  for_rows(args, [flip, width = args.index_bytes](const std::byte* from, std::byte* to,
                                                  int64_t length) TWITE_INLINE_LAMBDA {
    const int32_t best =
        reduce_row<Isa>(length, 0, kGreater, [&](int64_t c, int) TWITE_INLINE_LAMBDA {
          return Isa::load_bytes(from + c) << 23 ^ (lane_numbers<Isa>() + static_cast<int32_t>(c)) ^
                 flip;
        });
    store_index(to, ~best & kMaxArgMaxLength, width);
  });
}

}  // namespace
}  // namespace twite::cpu
