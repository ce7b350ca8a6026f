#pragma once

// Products of float matrices that are read where they lie, as attention reads a cache. Packing one
// would take longer than its product with a few rows.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

// Each element of `a` is spread over a vector and meets a run of a row of `b`. Only a tile of one
// vector may have a `count` of fewer columns than lanes.
template <class Isa, int Rows, int Width>
TWITE_INLINE void broadcast_tile(const StridedProductArgs& args, const float* const (&rows)[Rows],
                                 const float* b, float* out, int count) {
  using Floats = typename Isa::Floats;
  Floats sums[Rows][Width] = {};
  int64_t at = 0;
  for (int left = args.depth; left > 0;
       --left, at += args.a.column_stride, b += args.b.row_stride) {
    Floats run[Width];
    TWITE_UNROLL for (int v = 0; v < Width; ++v) run[v] =
        load_floats<Isa>(b + v * Isa::kLanes, count);
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
      const auto element = splat<Floats>(rows[r][at]);
      TWITE_UNROLL for (int v = 0; v < Width; ++v) sums[r][v] =
          Isa::fma(element, run[v], sums[r][v]);
    }
  }
  const auto write = [&](auto result) TWITE_INLINE_LAMBDA {
    TWITE_UNROLL for (int r = 0; r < Rows; ++r, out += args.out_stride) {
      TWITE_UNROLL for (int v = 0; v < Width; ++v) store_floats<Isa>(
          out + v * Isa::kLanes, result(sums[r][v], out + v * Isa::kLanes), count);
    }
  };
  if (args.accumulates) {
    write([count](Floats sum, const float* earlier)
              TWITE_INLINE_LAMBDA { return sum + load_floats<Isa>(earlier, count); });
  } else {
    write([](Floats sum, const float*) TWITE_INLINE_LAMBDA { return sum; });
  }
}

// Takes tiles of `Rows` from `row` on, and leaves the rest to smaller ones.
template <class Isa, int Rows>
[[gnu::noinline]] void broadcast_rows(const StridedProductArgs& shared, int row) {
  constexpr int kVectors = Rows * 4 <= Isa::kSums - 4 ? 4 : Isa::kPanelVectors;
  const StridedProductArgs args = shared;
  for (; row + Rows <= args.rows; row += Rows) {
    const float* rows[Rows];
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) rows[r] =
        args.a.data + (row + r) * args.a.row_stride;
    float* out = args.out + row * args.out_stride;
    int column = 0;
    for (; column + kVectors * Isa::kLanes <= args.columns; column += kVectors * Isa::kLanes)
      broadcast_tile<Isa, Rows, kVectors>(args, rows, args.b.data + column, out + column,
                                          Isa::kLanes);
    for_vectors<Isa::kLanes>(args.columns - column, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
      broadcast_tile<Isa, Rows, 1>(args, rows, args.b.data + column + c, out + column + c, count);
    });
  }
  if constexpr (Rows > 1) {
    if (row < args.rows) broadcast_rows<Isa, (Rows > 4 ? 4 : Rows - 1)>(shared, row);
  }
}

inline constexpr int kDotColumns = 4;
using FourFloats = Vector<float, kDotColumns>;

// Both sides run along the depth, so each result is a dot product. The columns of `b` are short
// runs from memory, too short for the processor to foresee, so the next ones are asked for.
template <class Isa, int Rows>
TWITE_INLINE void dot_tile(const StridedProductArgs& args, int row, int column) {
  using Floats = typename Isa::Floats;
  const int count = least(args.columns - column, kDotColumns);
  const int64_t ahead = kDotColumns * args.b.column_stride;
  const float* columns[kDotColumns];
  TWITE_UNROLL for (int c = 0; c < kDotColumns; ++c) columns[c] =
      args.b.data + (column + least(c, count - 1)) * args.b.column_stride;
  Floats sums[Rows][kDotColumns] = {};
  for_vectors<Isa::kLanes>(args.depth, [&](int64_t k, int lanes) TWITE_INLINE_LAMBDA {
    Floats rows[Rows];
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) rows[r] =
        load_floats<Isa>(args.a.data + (row + r) * args.a.row_stride + k, lanes);
    TWITE_UNROLL for (int c = 0; c < kDotColumns; ++c) {
      __builtin_prefetch(columns[c] + k + ahead);
      const Floats run = Isa::pin(load_floats<Isa>(columns[c] + k, lanes));
      TWITE_UNROLL for (int r = 0; r < Rows; ++r) sums[r][c] = Isa::fma(rows[r], run, sums[r][c]);
    }
  });
  TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
    float* out = args.out + (row + r) * args.out_stride + column;
    const FourFloats totals = sum_each(sums[r]);
    if (count == kDotColumns) {
      store(out, args.accumulates ? totals + load<FourFloats>(out) : totals);
    } else {
      for (int c = 0; c < count; ++c) out[c] = args.accumulates ? totals[c] + out[c] : totals[c];
    }
  }
}

template <class Isa, int Rows>
[[gnu::noinline]] void dot_rows(const StridedProductArgs& shared, int row) {
  const StridedProductArgs args = shared;
  for (; row + Rows <= args.rows; row += Rows) {
    for (int column = 0; column < args.columns; column += kDotColumns)
      dot_tile<Isa, Rows>(args, row, column);
  }
  if constexpr (Rows > 1) {
    if (row < args.rows) dot_rows<Isa, Rows - 1>(args, row);
  }
}

template <class Isa>
void multiply_strided(const StridedProductArgs& args) {
  constexpr int kDotRows = Isa::kSums / kDotColumns < 4 ? Isa::kSums / kDotColumns : 4;
  args.b.column_stride == 1 ? broadcast_rows<Isa, Isa::kSums / Isa::kPanelVectors>(args, 0)
                            : dot_rows<Isa, kDotRows>(args, 0);
}

}  // namespace
}  // namespace twite::cpu
