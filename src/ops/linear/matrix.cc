#include "ops/linear/matrix.h"

#include <algorithm>
#include <array>

#include "ops/lanes.h"

namespace twite::ops {
namespace {

// A tile of results shares its loads, and its sums fill half of the registers.
constexpr int kTileColumns = 4;

template <class Factor>
SumOf<Factor> product(Factor a, Factor b) {
  using Wide = std::conditional_t<std::is_same_v<Factor, int32_t>, int64_t, decltype(a * b)>;
  return static_cast<SumOf<Factor>>(static_cast<Wide>(a) * b);
}

template <class Factor, int Height>
struct Tile {
  std::array<const Factor*, Height> left;
  std::array<const Factor*, kTileColumns> right;
  std::array<SumOf<Factor>, Height * kTileColumns> sums{};

  void add_products(int64_t first, int64_t count) {
    auto totals = sums;
    for (int64_t k = 0; k < count; ++k) {
#pragma GCC unroll 8
      for (int i = 0; i < Height * kTileColumns; ++i) {
        totals[i] += product(left[i / kTileColumns][first + k], right[i % kTileColumns][first + k]);
      }
    }
    sums = totals;
  }

  // No compiler may reorder a float sum, so the lanes are spelled out.
  void add_lanes(int64_t count) {
    std::array<Lanes, Height * kTileColumns> totals{};
    for (int64_t k = 0; k < count; k += kLanes) {
#pragma GCC unroll 8
      for (int i = 0; i < Height * kTileColumns; ++i) {
        totals[i] +=
            load_lanes(left[i / kTileColumns] + k) * load_lanes(right[i % kTileColumns] + k);
      }
    }
#pragma GCC unroll 8
    for (int first = 0; first < Height * kTileColumns; first += kTileColumns) {
      store_lanes(&sums[first],
                  sum_each(totals[first], totals[first + 1], totals[first + 2], totals[first + 3]));
    }
  }

  void compute(int64_t depth) {
    int64_t done = 0;
    if constexpr (std::is_same_v<Factor, float>) {
      done = whole_chunks<kLanes>(depth);
      add_lanes(done);
    } else if constexpr (std::is_same_v<Factor, int16_t>) {
      done = whole_chunks<8>(depth);
      add_products(0, done);
    }
    if (done < depth) add_products(done, depth - done);
  }
};

// Up to kTileColumns right rows against `Height` left ones.
template <class Factor, int Height>
void multiply_tile(const Factor* left, Rows<Factor> right, int64_t depth, SumOf<Factor>* sums,
                   int64_t stride) {
  Tile<Factor, Height> tile;
  for (int i = 0; i < Height; ++i) tile.left[i] = left + i * depth;
#pragma GCC unroll 4
  for (int j = 0; j < kTileColumns; ++j) {
    tile.right[j] = right.data + std::min<int64_t>(j, right.count - 1) * depth;
  }
  tile.compute(depth);
#pragma GCC unroll 8
  for (int i = 0; i < Height * kTileColumns; ++i) {
    const int column = i % kTileColumns;
    if (column < right.count) sums[i / kTileColumns * stride + column] = tile.sums[i];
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
