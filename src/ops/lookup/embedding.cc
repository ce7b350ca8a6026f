// EMBEDDING_LOOKUP, EMBEDDING_LOOKUP_SPARSE and HASHTABLE_LOOKUP: rows of a table, by number or
// key.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "ops/conversion/dequantize.h"
#include "ops/conversion/quantizer.h"
#include "ops/layout/cells.h"
#include "ops/linear/product_scales.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

Status expect_int32_vector(Tensor tensor, const char* role) {
  TWITE_TRY(tensor.expect_type({kTfLiteInt32}, role));
  return tensor.expect_rank(1, role);
}

// The shape of `count` rows of `table`.
Result<Shape> rows_shape(Tensor table, int64_t count) {
  TWITE_REQUIRE(table.rank() > 0, "the table is a scalar");
  Shape shape = table.shape();
  shape[0] = count;
  return shape;
}

int64_t row_size(Tensor table) { return table.shape().size(1, table.rank()); }

Status check_row(Tensor table, int32_t row) {
  TWITE_REQUIRE(row >= 0 && row < table.dim(0), "index {} is outside a table of {} rows", row,
                table.dim(0));
  return {};
}

// It converts only the rows that it reads, because a table can be large.
class EmbeddingLookup : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const Tensor table = node.input(1);
    TWITE_TRY(expect_int32_vector(node.input(0), "the list of indices"));
    TWITE_ASSIGN(const Shape shape, rows_shape(table, node.input(0).dim(0)));
    const Tensor output = node.output();
    const TfLiteType type = output.type();
    dequantizer_.reset();
    const bool gives_floats = kNarrowFloatTypes.contains(type);
    reads_int8_ = gives_floats && holds_int8_bits(table);
    if (gives_floats ? type != table.type() : !shares_one_scale(node, kMovesLevels<1>)) {
      TfLiteTensor view = view_of(table);
      TWITE_ASSIGN(dequantizer_, Dequantizer::of(node, Tensor(&view), "the table"));
      TWITE_TRY(expect_whole_rows(table, type));
      TWITE_TRY(node.set_output(0, type, shape));
      TWITE_ASSIGN(quantizer_, Quantizer::of(node, output, "the output"));
      return {};
    }
    TWITE_TRY(expect_whole_rows(table, table.type()));
    return node.set_output(0, table.type(), shape);
  }

  Status eval(const Node& node) override {
    TfLiteTensor view = view_of(node.input(1));
    const Tensor table(&view);
    const Tensor output = node.output();
    const int64_t size = row_size(table);
    const int64_t row_bytes = size * type_bits(output.type()) / 8;
    int64_t done = 0;
    for (const int32_t row : node.input(0).values<int32_t>()) {
      TWITE_TRY(check_row(table, row));
      if (dequantizer_) {
        Chunk reals;
        for_chunks(size, [&](int64_t first, int64_t count) {
          dequantizer_->read(node, table, row * size + first, count, reals.data<float>());
          quantizer_.write(node, reals.data<float>(), done * size + first, count, output);
        });
      } else {
        std::copy_n(table.bytes() + row * row_bytes, row_bytes, output.bytes() + done * row_bytes);
      }
      ++done;
    }
    return {};
  }

 private:
  static Status expect_whole_rows(Tensor table, TfLiteType type) {
    TWITE_REQUIRE(row_size(table) % 8 * type_bits(type) % 8 == 0,
                  "the rows of a {} table of shape {} are no whole bytes", type, table.shape());
    return {};
  }

  TfLiteTensor view_of(Tensor table) const {
    TfLiteTensor view = table.raw();
    if (reads_int8_) view.type = kTfLiteInt8;
    return view;
  }

  bool reads_int8_ = false;
  std::optional<Dequantizer> dequantizer_;  // Without one, rows are copied.
  Quantizer quantizer_;
};

// The ids and their weights are the entries of a sparse tensor. Along its last axis, their rows are
// added up, and then divided as the combiner says.
class EmbeddingLookupSparse : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const Tensor table = node.input(kTable);
    TWITE_TRY(expect_int32_vector(node.input(kIds), "the list of ids"));
    const int64_t count = node.input(kIds).dim(0);
    TWITE_ASSIGN(extents_, node.input(kDenseShape).to_list("the dense shape"));
    TWITE_REQUIRE(extents_.rank() > 0, "the dense shape is empty");
    TWITE_TRY(node.input(kPositions).expect_type({kTfLiteInt32}, "the list of positions"));
    TWITE_TRY(
        node.input(kPositions).expect_shape({count, extents_.rank()}, "the list of positions"));
    TWITE_TRY(node.input(kWeights).expect_type(kFloat32, "the list of weights"));
    TWITE_TRY(node.input(kWeights).expect_shape({count}, "the list of weights"));
    TWITE_REQUIRE(table.rank() > 0, "the table is a scalar");
    Shape shape = extents_.slice(0, extents_.rank() - 1);
    shape.append(table.shape().slice(1, table.rank()));
    return node.set_output(0, kTfLiteFloat32, shape);
  }

  Status eval(const Node& node) override {
    const TfLiteCombinerType combiner = node.params<TfLiteEmbeddingLookupSparseParams>().combiner;
    const Tensor table = node.input(kTable);
    const int64_t size = row_size(table);
    auto* output = node.output().data<float>();
    std::fill_n(output, node.output().size(), 0.0F);
    totals_.assign(node.output().size() / size, std::nullopt);
    for (int64_t i = 0; i < node.input(kIds).dim(0); ++i) {
      const int32_t row = node.input(kIds).data<int32_t>()[i];
      const float weight = node.input(kWeights).data<float>()[i];
      TWITE_TRY(check_row(table, row));
      TWITE_ASSIGN(const int64_t bag,
                   bag_at(node.input(kPositions).data<int32_t>() + i * extents_.rank()));
      for (int64_t j = 0; j < size; ++j)
        output[bag * size + j] += table.data<float>()[row * size + j] * weight;
      totals_[bag] = totals_[bag].value_or(0) +
                     (combiner == kTfLiteCombinerTypeSqrtn ? weight * weight : weight);
    }
    if (combiner == kTfLiteCombinerTypeSum) return {};
    for (const std::optional<float> total : totals_) {
      const float divisor =
          combiner == kTfLiteCombinerTypeSqrtn ? std::sqrt(total.value_or(1)) : total.value_or(1);
      for (int64_t j = 0; j < size; ++j) *output++ /= divisor;
    }
    return {};
  }

 private:
  enum Input { kIds, kPositions, kDenseShape, kWeights, kTable };

  Result<int64_t> bag_at(const int32_t* position) const {
    int64_t bag = 0;
    for (int axis = 0; axis < extents_.rank() - 1; ++axis) {
      TWITE_REQUIRE(position[axis] >= 0 && position[axis] < extents_[axis],
                    "position {} is outside axis {} of the dense shape {}", position[axis], axis,
                    extents_);
      bag = bag * extents_[axis] + position[axis];
    }
    return bag;
  }

  Shape extents_;
  std::vector<std::optional<float>> totals_;  // Of the weights in each bag that has any.
};

// The keys are sorted. A miss gives zeros or the empty string, and the second output marks the
// hits.
class HashtableLookup : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const Tensor table = node.input(2);
    TWITE_TRY(expect_int32_vector(node.input(0), "the list of queries"));
    TWITE_TRY(expect_int32_vector(node.input(1), "the list of keys"));
    TWITE_ASSIGN(const Shape shape, rows_shape(table, node.input(0).dim(0)));
    TWITE_REQUIRE(table.dim(0) == node.input(1).dim(0), "there are {} keys for {} rows",
                  node.input(1).dim(0), table.dim(0));
    if (table.type() == kTfLiteString) TWITE_TRY(table.expect_rank(1, "a table of strings"));
    TWITE_TRY(node.output().expect_type({table.type()}, "the output"));
    TWITE_TRY(node.set_output(0, table.type(), shape));
    return node.set_output(1, kTfLiteUInt8, {shape[0]});
  }

  Status eval(const Node& node) override {
    const std::span<const int32_t> keys = node.input(1).values<const int32_t>();
    const Tensor table = node.input(2);
    const int64_t size = row_size(table);
    const size_t row_bytes = size * cell_bytes(table.type());
    std::byte* cells = cells_.open(node.output());
    auto* hits = node.output(1).data<uint8_t>();
    for (const int32_t query : node.input(0).values<const int32_t>()) {
      const auto key = std::lower_bound(keys.begin(), keys.end(), query);
      const bool is_hit = key != keys.end() && *key == query;
      *hits++ = is_hit ? 1 : 0;
      if (is_hit) {
        copy_cells(table, (key - keys.begin()) * size, size, cells);
      } else {
        std::fill_n(cells, row_bytes, std::byte{0});
      }
      cells += row_bytes;
    }
    return cells_.store(node.output());
  }

 private:
  Cells cells_;
};

// A miss leaves zero bytes.
bool misses_give_zero(const Node& node, const ValueRule& rule) {
  return shares_one_scale(node, rule) && node.output().raw().params.zero_point == 0;
}

constexpr ValueRule kLooksUpRows = {.is_native = misses_give_zero, .inputs = {2}};

}  // namespace

extern const Operator kEmbeddingLookup = {
    .create = make<EmbeddingLookup>,
    .inputs = 2,
    .elements = Elements::kCopied,
    .types = kNumberTypes,
    .typed_input = 1,
    .note = "The table may be quantized per tensor, per row or per block."};
extern const Operator kEmbeddingLookupSparse = {
    .create = real_valued<kNeedsNumbers<3, 4>, EmbeddingLookupSparse>,
    .inputs = 5,
    .types = kFloat32,
    .typed_input = 4,
    .shape_inputs = {2}};
extern const Operator kHashtableLookup = {.create = real_valued<kLooksUpRows, HashtableLookup>,
                                          .inputs = 3,
                                          .outputs = 2,
                                          .elements = Elements::kCopied,
                                          .types = kWholeByteTypes | TypeSet{kTfLiteString},
                                          .typed_input = 2};

}  // namespace twite::ops
