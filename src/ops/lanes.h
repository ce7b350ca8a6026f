#pragma once

// Portable vectors, for the few plain kernels whose speed matters.

#include <cstdint>
#include <cstring>

namespace twite::ops {

// Every supported processor has registers of this size.
inline constexpr int kLanes = 4;
using Lanes [[gnu::vector_size(kLanes * sizeof(float))]] = float;

inline Lanes load_lanes(const float* values) {
  Lanes lanes;
  std::memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

inline void store_lanes(float* values, Lanes lanes) { std::memcpy(values, &lanes, sizeof lanes); }

// The total of the lanes of each argument.
inline Lanes sum_each(Lanes a, Lanes b, Lanes c, Lanes d) {
  const auto pairs = [](Lanes x, Lanes y) {
    return __builtin_shufflevector(x, y, 0, 2, 4, 6) + __builtin_shufflevector(x, y, 1, 3, 5, 7);
  };
  return pairs(pairs(a, b), pairs(c, d));
}

// `count` rounded down to a multiple of `Chunk`, a power of two. At -O2 a loop is vectorized only
// if the compiler can see that it leaves no remainder.
template <int Chunk>
constexpr int64_t whole_chunks(int64_t count) {
  return count & -int64_t{Chunk};
}

}  // namespace twite::ops
