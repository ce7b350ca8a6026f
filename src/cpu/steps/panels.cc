#include "cpu/steps/panels.h"

#include <algorithm>

#include "base/checked.h"

namespace twite::cpu {
namespace {

// The widest panels, unless narrower ones avoid a last panel of one vector: a tile of that width
// loads as often as it multiplies.
int choose_vectors(const Gemms& gemms, int64_t rows, int vectors) {
  int widest = kMaxPanelVectors;
  while (rows > 1 && gemms[widest - 1].tile_rows == 1) --widest;
  if (vectors <= widest) return vectors;
  const bool narrower_fits = vectors % widest == 1
                                 ? vectors % (widest - 1) != 1
                                 : vectors % widest != 0 && vectors % (widest - 1) == 0;
  return widest > 2 && narrower_fits ? widest - 1 : widest;
}

}  // namespace

PanelLayout::PanelLayout(const Kernels& kernels, Operands kind, int64_t rows, int columns,
                         int segments, int segment_length)
    : kind(kind),
      lanes(kernels.lanes),
      columns(columns),
      padded_columns(static_cast<int>(round_up(columns, lanes))),
      segments(segments),
      segment_length(segment_length),
      steps(static_cast<int>(divide_up(segment_length, word_depth(kind)))),
      column_bytes(column_words() * word_bytes()) {
  const auto& gemms = kernels.gemm[kind];
  const int vectors = choose_vectors(gemms, rows, padded_columns / lanes);
  width = vectors * lanes;
  whole = gemms[vectors - 1];
  last = gemms[(padded_columns / lanes - 1) % vectors];
}

StridedCopy PanelLayout::plan_copy(int column, int64_t column_stride, int64_t word_stride) const {
  const Shape extents = {column_words(), std::min(width, columns - column)};
  return {static_cast<size_t>(word_bytes()),
          {0, extents, {word_stride, column_stride}},
          {0, extents, {padded_width_at(column), 1}}};
}

double PanelLayout::cycles(int64_t rows) const {
  constexpr double kPerResult = 3;
  const int64_t vectors = round_up(rows, 2) * (padded_columns / lanes);
  return static_cast<double>(vectors) *
         (static_cast<double>(column_words()) * whole.cycles + kPerResult);
}

Table<int32_t> grid_offsets(int rows, int64_t row_stride, int columns, int64_t column_stride) {
  Table<int32_t> offsets(int64_t{rows} * columns);
  int32_t* next = offsets.data();
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x)
      *next++ = static_cast<int32_t>(y * row_stride + x * column_stride);
  }
  return offsets;
}

}  // namespace twite::cpu
