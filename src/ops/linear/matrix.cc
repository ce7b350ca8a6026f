#include "ops/linear/matrix.h"

#include <algorithm>
#include <array>

#include "ops/lanes.h"

namespace twite::ops {
namespace {

// The results of a tile share their loads.
constexpr int kTileColumns = 4;
// How many factors fill a vector register.
template <class Factor>
constexpr int kChunk = sizeof(Lanes) / sizeof(Factor);

template <class Factor>
SumOf<Factor> product(Factor a, Factor b) {
  using Wide = std::conditional_t<std::is_same_v<Factor, int32_t>, int64_t, decltype(a * b)>;
  return static_cast<SumOf<Factor>>(static_cast<Wide>(a) * b);
}

template <class Factor>
using Columns = std::array<const Factor*, kTileColumns>;

// These add up the first `count` products of each of `Height` left rows, `depth` apart, with each
// column. No compiler may reorder a float sum, so the lanes are spelled out.
template <int Height>
void sum_chunks(const float* left, int64_t depth, const Columns<float>& right, int64_t count,
                float* sums) {
  std::array<Lanes, Height * kTileColumns> totals{};
  for (int64_t k = 0; k < count; k += kLanes) {
#pragma GCC unroll 8
    for (int i = 0; i < Height * kTileColumns; ++i) {
      totals[i] +=
          load_lanes(left + i / kTileColumns * depth + k) * load_lanes(right[i % kTileColumns] + k);
    }
  }
#pragma GCC unroll 2
  for (int i = 0; i < Height * kTileColumns; i += kTileColumns) {
    store_lanes(sums + i, sum_each(totals[i], totals[i + 1], totals[i + 2], totals[i + 3]));
  }
}

// Out of line and with named sums, which is the form that GCC turns into dot products.
template <int Height, class Factor>
[[gnu::noinline]] void sum_chunks(const Factor* left, int64_t depth, const Columns<Factor>& right,
                                  int64_t count, SumOf<Factor>* sums) {
  for (int row = 0; row < Height; ++row, left += depth, sums += kTileColumns) {
    SumOf<Factor> a = 0;
    SumOf<Factor> b = 0;
    SumOf<Factor> c = 0;
    SumOf<Factor> d = 0;
    for (int64_t k = 0, end = whole_chunks<kChunk<Factor>>(count); k < end; ++k) {
      a += product(left[k], right[0][k]);
      b += product(left[k], right[1][k]);
      c += product(left[k], right[2][k]);
      d += product(left[k], right[3][k]);
    }
    sums[0] = a;
    sums[1] = b;
    sums[2] = c;
    sums[3] = d;
  }
}

// Up to kTileColumns right rows against `Height` left ones.
template <class Factor, int Height>
void multiply_tile(const Factor* left, Rows<Factor> right, int64_t depth, SumOf<Factor>* sums,
                   int64_t stride) {
  Columns<Factor> columns;
#pragma GCC unroll 4
  for (int j = 0; j < kTileColumns; ++j) {
    columns[j] = right.data + std::min<int64_t>(j, right.count - 1) * depth;
  }
  const int64_t whole = whole_chunks<kChunk<Factor>>(depth);
  std::array<SumOf<Factor>, Height * kTileColumns> tile;
  sum_chunks<Height>(left, depth, columns, whole, tile.data());
#pragma GCC unroll 8
  for (int i = 0; i < Height * kTileColumns; ++i) {
    const int row = i / kTileColumns;
    const int column = i % kTileColumns;
    if (column >= right.count) continue;
    SumOf<Factor> sum = tile[i];
    for (int64_t k = whole; k < depth; ++k)
      sum += product(left[row * depth + k], columns[column][k]);
    sums[row * stride + column] = sum;
  }
}

}  // namespace

template <class Factor>
void multiply(Rows<Factor> left, Rows<Factor> right, int64_t depth, SumOf<Factor>* sums,
              int64_t stride) {
  for (int64_t j = 0; j < right.count; j += kTileColumns) {
    const Rows<Factor> columns = {right.data + j * depth, right.count - j};
    int64_t i = 0;
    for (; i + 2 <= left.count; i += 2) {
      multiply_tile<Factor, 2>(left.data + i * depth, columns, depth, sums + i * stride + j,
                               stride);
    }
    if (i < left.count) {
      multiply_tile<Factor, 1>(left.data + i * depth, columns, depth, sums + i * stride + j,
                               stride);
    }
  }
}

template <class Factor>
void multiply_add(const Factor* __restrict a, const Factor* __restrict b, int64_t count,
                  SumOf<Factor>* __restrict sums) {
  const int64_t whole = whole_chunks<8>(count);
  for (int64_t i = 0; i < whole; ++i) sums[i] += product(a[i], b[i]);
  for (int64_t i = whole; i < count; ++i) sums[i] += product(a[i], b[i]);
}

template void multiply(Rows<float>, Rows<float>, int64_t, float*, int64_t);
template void multiply(Rows<int16_t>, Rows<int16_t>, int64_t, uint32_t*, int64_t);
template void multiply(Rows<int32_t>, Rows<int32_t>, int64_t, uint64_t*, int64_t);
template void multiply_add(const float*, const float*, int64_t, float*);
template void multiply_add(const int16_t*, const int16_t*, int64_t, uint32_t*);
template void multiply_add(const int32_t*, const int32_t*, int64_t, uint64_t*);

}  // namespace twite::ops
