#include <algorithm>

#include "base/checked.h"
#include "model/known_fields.h"
#include "model/source.h"

namespace twite {
namespace {

using Levels = flatbuffers::Vector<flatbuffers::Offset<tflite::DimensionMetadata>>;

// The tensor's dimensions come first, in any order, and then those of its blocks.
Status check_order(std::span<const int> order, size_t rank) {
  std::vector<bool> seen(order.size());
  for (size_t level = 0; level < order.size(); ++level) {
    const auto dimension = static_cast<size_t>(order[level]);
    TWITE_REQUIRE(
        dimension < order.size() && !seen[dimension] && (level < rank) == (dimension < rank),
        "its traversal order is no permutation of its dimensions, then of its blocks");
    seen[dimension] = true;
  }
  return {};
}

// How many coordinates each of the tensor's dimensions has, counted in blocks, followed by the size
// of each block.
Result<std::vector<int>> find_extents(std::span<const int> shape, std::span<const int> order,
                                      std::span<const int> block_map, const Levels& levels) {
  std::vector<int> extents(shape.begin(), shape.end());
  extents.resize(order.size());
  std::vector<bool> split(shape.size());
  for (size_t level = shape.size(); level < order.size(); ++level) {
    const auto axis = static_cast<size_t>(block_map[order[level] - shape.size()]);
    TWITE_REQUIRE(axis < shape.size() && !split[axis],
                  "its block map repeats a dimension or names one that it lacks");
    const int block = levels.Get(level)->dense_size();
    TWITE_REQUIRE(levels.Get(level)->format() == tflite::DimensionType_DENSE && block > 0 &&
                      shape[axis] % block == 0,
                  "level {} is no dense block that divides dimension {}", level, axis);
    split[axis] = true;
    extents[axis] /= block;
    extents[order[level]] = block;
  }
  return extents;
}

Result<TfLiteIntArray*> read_indices(tflite::SparseIndexVector kind, const void* table) {
  TfLiteIntArray* indices = nullptr;
  visit_indices(kind, table, [&](const auto* values) { indices = new_int_array(values); });
  TWITE_REQUIRE(indices != nullptr, "it lacks its segments or its indices");
  return indices;
}

// Returns how many positions the level has below the `parents` positions of the level above.
Result<int64_t> read_level(const tflite::DimensionMetadata& from, int extent, int64_t parents,
                           TfLiteDimensionMetadata& level) {
  TWITE_TRY(check_known_fields(&from, "DimensionMetadata"));
  if (from.format() == tflite::DimensionType_DENSE) {
    TWITE_REQUIRE(from.dense_size() == extent, "its dense size is {}, but the shape gives {}",
                  from.dense_size(), extent);
    level.dense_size = extent;
    const Checked positions = Checked(parents) * extent;
    TWITE_REQUIRE(!positions.overflowed(), "its size overflows");
    return positions.value();
  }
  TWITE_REQUIRE(from.format() == tflite::DimensionType_SPARSE_CSR, "format {} is unknown",
                static_cast<int>(from.format()));
  level.format = kTfLiteDimSparseCSR;
  TWITE_ASSIGN(level.array_segments,
               read_indices(from.array_segments_type(), from.array_segments()));
  TWITE_ASSIGN(level.array_indices, read_indices(from.array_indices_type(), from.array_indices()));
  const std::span<const int> segments(level.array_segments->data, level.array_segments->size);
  const std::span<const int> indices(level.array_indices->data, level.array_indices->size);
  TWITE_REQUIRE(std::ssize(segments) - 1 == parents, "it has {} segment bounds for {} segments",
                segments.size(), parents);
  TWITE_REQUIRE(segments.front() == 0 && std::is_sorted(segments.begin(), segments.end()) &&
                    segments.back() <= std::ssize(indices),
                "its segments do not rise from 0 within its {} indices", indices.size());
  for (const int index : indices) {
    TWITE_REQUIRE(index >= 0 && index < extent, "index {} is outside its extent of {}", index,
                  extent);
  }
  return int64_t{segments.back()};
}

}  // namespace

Result<SparseLayout> read_sparsity(const tflite::SparsityParameters& parameters,
                                   std::span<const int> shape) {
  TWITE_TRY(check_known_fields(&parameters, "SparsityParameters"));
  const std::span<const int> order = span_of(parameters.traversal_order());
  const std::span<const int> block_map = span_of(parameters.block_map());
  const Levels* levels = parameters.dim_metadata();
  TWITE_REQUIRE(!order.empty() && order.size() == shape.size() + block_map.size() &&
                    order.size() == size_of(levels),
                "its sparsity has {} levels and an order of {}, for {} dimensions and {} blocks",
                size_of(levels), order.size(), shape.size(), block_map.size());
  TWITE_TRY(check_order(order, shape.size()));
  TWITE_ASSIGN(const std::vector<int> extents, find_extents(shape, order, block_map, *levels));

  SparseLayout result = {OwnedSparsity(allocate_zeroed<TfLiteSparsity>()), 1};
  TfLiteSparsity& sparsity = *result.sparsity;
  sparsity.traversal_order = new_int_array(parameters.traversal_order());
  if (parameters.block_map() != nullptr) sparsity.block_map = new_int_array(parameters.block_map());
  sparsity.dim_metadata = allocate_zeroed<TfLiteDimensionMetadata>(order.size());
  sparsity.dim_metadata_size = static_cast<int>(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const Result<int64_t> positions = read_level(*levels->Get(i), extents[order[i]],
                                                 result.stored_values, sparsity.dim_metadata[i]);
    if (!positions.ok()) return wrap(positions, "sparse level {}: {}", i);
    result.stored_values = *positions;
  }
  return result;
}

}  // namespace twite
