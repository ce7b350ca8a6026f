// Typed access to a tensor. A null tensor has null data and the shape of a scalar.
#pragma once

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/kernels/internal/runtime_shape.h"

namespace tflite {

// T is not checked against the tensor's type.
template <class T>
T* GetTensorData(TfLiteTensor* tensor) {
  return tensor != nullptr ? static_cast<T*>(tensor->data.data) : nullptr;
}

template <class T>
const T* GetTensorData(const TfLiteTensor* tensor) {
  return tensor != nullptr ? static_cast<const T*>(tensor->data.data) : nullptr;
}

inline RuntimeShape GetTensorShape(const TfLiteTensor* tensor) {
  return tensor != nullptr ? RuntimeShape(tensor->dims->size, tensor->dims->data) : RuntimeShape();
}

}  // namespace tflite
