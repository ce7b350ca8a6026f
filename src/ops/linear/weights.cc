#include "ops/linear/weights.h"

#include <algorithm>
#include <cstring>

#include "ops/conversion/convert.h"
#include "ops/operator.h"
#include "ops/quantization.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

// Visits the stored values of a sparse tensor, whose levels the model reader has checked.
class SparseWalk {
 public:
  SparseWalk(Tensor sparse, std::byte* dense)
      : sparsity_(*sparse.raw().sparsity),
        width_(type_bytes(sparse.type())),
        values_(sparse.bytes()),
        dense_(dense) {
    const int rank = sparse.rank();
    const int* order = sparsity_.traversal_order->data;
    // Of each dimension, block dimensions last: how far one step along it moves in `dense`.
    Shape strides = Shape::filled(sparsity_.dim_metadata_size, 0);
    const Shape dense_strides = sparse.shape().strides();
    for (int axis = 0; axis < rank; ++axis) strides[axis] = dense_strides[axis];
    for (int level = rank; level < sparsity_.dim_metadata_size; ++level) {
      const int split_axis = sparsity_.block_map->data[order[level] - rank];
      strides[order[level]] = strides[split_axis];
      strides[split_axis] *= sparsity_.dim_metadata[level].dense_size;
    }
    for (int level = 0; level < sparsity_.dim_metadata_size; ++level) {
      level_strides_.push_back(strides[order[level]]);
    }
  }

  void visit(int level, int64_t position, int64_t offset) const {
    if (level == level_strides_.rank()) {
      std::memcpy(dense_ + offset * width_, values_ + position * width_, width_);
      return;
    }
    const TfLiteDimensionMetadata& dimension = sparsity_.dim_metadata[level];
    const int64_t stride = level_strides_[level];
    if (dimension.format == kTfLiteDimDense) {
      for (int i = 0; i < dimension.dense_size; ++i) {
        visit(level + 1, position * dimension.dense_size + i, offset + i * stride);
      }
      return;
    }
    const int* segment = dimension.array_segments->data + position;
    for (int i = segment[0]; i < segment[1]; ++i) {
      visit(level + 1, i, offset + dimension.array_indices->data[i] * stride);
    }
  }

 private:
  const TfLiteSparsity& sparsity_;
  size_t width_;
  const std::byte* values_;
  std::byte* dense_;
  Shape level_strides_;
};

// Where the quantization changes, the guard hands over values that are dense already.
class Densify : public Kernel {
 public:
  Status prepare(const Node& node) override {
    return node.set_output(0, node.input(0).type(), node.input(0).shape());
  }

  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    if (input.raw().sparsity != nullptr) {
      densify(input, node.output().bytes());
    } else {
      convert(input.type(), input.bytes(), input.type(), node.output().bytes(), input.size());
    }
    return {};
  }
};

bool keeps_scales(const Node& node, const ValueRule& rule) {
  const TfLiteAffineQuantization* from = affine_of(node.input(0));
  const TfLiteAffineQuantization* to = affine_of(node.output());
  if (!has_scale(node.output()) && node.output().type() == node.input(0).type()) return true;
  if (from == nullptr || to == nullptr) return shares_one_scale(node, rule);
  const auto same = [](const auto* a, const auto* b) {
    return a && b && std::equal(a->data, a->data + a->size, b->data, b->data + b->size);
  };
  return node.input(0).type() == node.output().type() && same(from->scale, to->scale) &&
         same(from->zero_point, to->zero_point) &&
         (from->scale->size == 1 || from->quantized_dimension == to->quantized_dimension);
}

constexpr ValueRule kDensifies = {.is_native = keeps_scales};

}  // namespace

TfLiteType unpacked_type(TfLiteType type) {
  if (type == kTfLiteUInt4) return kTfLiteUInt8;
  return kPackedTypes.contains(type) ? kTfLiteInt8 : type;
}

const std::byte* dense_weights(Tensor weights, Scratch& storage) {
  const TfLiteType type = unpacked_type(weights.type());
  if (type == weights.type() && weights.raw().sparsity == nullptr) return weights.bytes();
  auto* values = storage.reserve<std::byte>(weights.size() * type_bytes(type));
  if (type == weights.type()) {
    densify(weights, values);
  } else {
    convert(weights.type(), weights.bytes(), type, values, weights.size());
  }
  return values;
}

void densify(Tensor sparse, std::byte* dense) {
  if (sparse.size() == 0) return;
  std::fill_n(dense, sparse.size() * type_bytes(sparse.type()), std::byte{0});
  SparseWalk(sparse, dense).visit(0, 0, 0);
}

extern const Operator kDensify = {.create = real_valued<kDensifies, Densify>,
                                  .elements = Elements::kCopied,
                                  .types = kWholeByteTypes,
                                  .sparse_inputs = {0}};

}  // namespace twite::ops
