#pragma once

// The right operand of a matrix product, in the order in which the microkernels read it.

#include <vector>

#include "base/aligned_buffer.h"
#include "cpu/step.h"
#include "cpu/steps/table.h"

namespace twite::cpu {

// How many elements of the left operand make a 32-bit word.
constexpr int word_depth(Operands kind) {
  return kind == Operands::kFloat ? 1 : kind == Operands::kQuads ? 4 : 2;
}

// Columns are grouped into panels of equal width, but for a narrower last one. A panel holds one
// word of each of its columns for each step of each segment, and is padded to whole vectors.
struct PanelLayout {
  PanelLayout(const Kernels& kernels, Operands kind, int64_t rows, int columns, int segments,
              int segment_length);

  int64_t column_words() const { return int64_t{segments} * steps; }
  int word_bytes() const { return kind == Operands::kNarrowPairs ? 2 : 4; }
  // Where the panel that begins at `column` lies.
  int64_t offset_of(int64_t column) const { return column * column_bytes; }
  int64_t bytes() const { return offset_of(padded_columns); }
  int padded_width_at(int column) const { return std::min(width, padded_columns - column); }
  const Gemm& gemm_at(int column) const { return column + width <= padded_columns ? whole : last; }

  // Copies words into the panel at `column` from a matrix with these strides, in words.
  StridedCopy plan_copy(int column, int64_t column_stride, int64_t word_stride) const;

  // An estimate of the cycles that the product with `rows` rows takes, with everything in cache.
  double cycles(int64_t rows) const;

  Operands kind;
  int lanes;
  int columns;
  int padded_columns;
  int segments;
  int segment_length;  // In elements.
  int steps;           // The same in words.
  int64_t column_bytes;
  int width;
  Gemm whole;
  Gemm last;
};

// The offsets of the points of a grid, row after row.
Table<int32_t> grid_offsets(int rows, int64_t row_stride, int columns, int64_t column_stride);
// The offsets of `count` rows that lie `stride` apart.
inline Table<int32_t> row_offsets(int count, int64_t stride) {
  return grid_offsets(1, 0, count, stride);
}

}  // namespace twite::cpu
