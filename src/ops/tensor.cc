#include "ops/tensor.h"

namespace twite::ops {
namespace {

constexpr TypeSet kListTypes = kIndexTypes | TypeSet{kTfLiteInt16};

}  // namespace

int64_t Tensor::size() const {
  int64_t size = 1;
  for (int axis = 0; axis < rank(); ++axis) size *= dim(axis);
  return size;
}

Result<Shape> Tensor::to_list(const char* role) const {
  TWITE_TRY(expect_type(kListTypes, role));
  const int64_t count = size();
  TWITE_SUPPORT_ONLY(count <= Shape::kCapacity, "{} has {} entries, and at most {} are supported",
                     role, count, Shape::kCapacity);
  Shape list;
  for (int64_t i = 0; i < count; ++i) list.push_back(index_at(i));
  return list;
}

Result<int64_t> Tensor::to_integer(const char* role) const {
  TWITE_TRY(expect_type(kListTypes, role));
  TWITE_REQUIRE(size() == 1, "{} must be one number, but has shape {}", role, shape());
  return index_at(0);
}

Status Tensor::expect_type(TypeSet types, const char* role) const {
  TWITE_SUPPORT_ONLY(types.contains(type()), "{} has type {}; supported here: {}", role, type(),
                     types.to_string());
  return {};
}

Status Tensor::expect_rank(int rank, const char* role) const {
  TWITE_REQUIRE(this->rank() == rank, "{} must have rank {}, but has shape {}", role, rank,
                shape());
  return {};
}

Status Tensor::expect_shape(const Shape& shape, const char* role) const {
  TWITE_REQUIRE(this->shape() == shape, "{} must have shape {}, but has {}", role, shape,
                this->shape());
  return {};
}

}  // namespace twite::ops
