#pragma once

// The inner loops of every plain operator that adds up products.

#include <cstdint>
#include <type_traits>

namespace twite::ops {

// Factors are float, int16_t (8-bit values less their zero point) or int32_t (16-bit ones).
// Integer sums are unsigned so that they wrap around, and are read as two's complement.
template <class Factor>
using SumOf =
    std::conditional_t<std::is_same_v<Factor, int16_t>, uint32_t,
                       std::conditional_t<std::is_same_v<Factor, float>, float, uint64_t>>;

// `count` contiguous rows of a matrix.
template <class Factor>
struct Rows {
  const Factor* data;
  int64_t count;
};

// How many left rows to pass to `multiply` at once, so that they stay in the cache.
inline constexpr int kRowsAtOnce = 16;

// Sets sums[i * stride + j] to the dot product of row i of `left` and row j of `right`, which both
// have `depth` elements. No result depends on how many rows there are.
template <class Factor>
void multiply(Rows<Factor> left, Rows<Factor> right, int64_t depth, SumOf<Factor>* sums,
              int64_t stride);

// Adds a[i] * b[i] to sums[i].
template <class Factor>
void multiply_add(const Factor* a, const Factor* b, int64_t count, SumOf<Factor>* sums);

}  // namespace twite::ops
