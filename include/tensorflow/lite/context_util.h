#pragma once

#include <cstddef>

#include "tensorflow/lite/c/common.h"

namespace tflite {

// Lets a range-based `for` walk an array, which it borrows.
class TfLiteIntArrayView {
 public:
  using const_iterator = const int*;

  explicit TfLiteIntArrayView(const TfLiteIntArray* array) : array_(array) {}

  const_iterator begin() const { return array_->data; }
  const_iterator end() const { return array_->data + array_->size; }
  size_t size() const { return static_cast<size_t>(array_->size); }
  int operator[](size_t position) const { return array_->data[position]; }

 private:
  const TfLiteIntArray* array_;
};

}  // namespace tflite
