#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/shape.h"
#include "model/tensor_type.h"
#include "tensorflow/lite/c/common.h"

namespace twite::ops {

// A typed view of a TfLiteTensor, as cheap to copy as the pointer it holds. A null view stands for
// an omitted optional input.
class Tensor {
 public:
  explicit Tensor(TfLiteTensor* tensor = nullptr) : tensor_(tensor) {}

  explicit operator bool() const { return tensor_ != nullptr; }
  TfLiteTensor& raw() const { return *tensor_; }

  TfLiteType type() const { return tensor_->type; }
  int rank() const { return tensor_->dims->size; }
  int dim(int axis) const { return tensor_->dims->data[axis]; }
  Shape shape() const { return {tensor_->dims->data, rank()}; }
  // The number of elements.
  int64_t size() const;

  // Whether the contents are known while preparing. Only then may `prepare` read them.
  bool is_constant() const {
    return tensor_->allocation_type == kTfLiteMmapRo ||
           tensor_->allocation_type == kTfLitePersistentRo;
  }
  bool is_variable() const { return tensor_->is_variable; }

  template <class T>
  T* data() const {
    return static_cast<T*>(tensor_->data.data);
  }
  template <class T>
  std::span<T> values() const {
    return {data<T>(), static_cast<size_t>(size())};
  }
  std::byte* bytes() const { return data<std::byte>(); }

  // Element `index` of an int16, int32 or int64 tensor.
  int64_t index_at(int64_t index) const {
    if (type() == kTfLiteInt32) return data<int32_t>()[index];
    return type() == kTfLiteInt64 ? data<int64_t>()[index] : data<int16_t>()[index];
  }
  // The contents of a short integer tensor that lists axes or sizes. `role` names it in errors.
  Result<Shape> to_list(const char* role) const;
  // The one element of an integer tensor.
  Result<int64_t> to_integer(const char* role) const;

  // Checks whose errors name the tensor by its `role`, such as "the filter".
  Status expect_type(TypeSet types, const char* role) const;
  Status expect_rank(int rank, const char* role) const;
  Status expect_shape(const Shape& shape, const char* role) const;

 private:
  TfLiteTensor* tensor_;
};

}  // namespace twite::ops
