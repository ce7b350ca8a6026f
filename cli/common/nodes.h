// Access to the nodes of a subgraph, whose tensor indices may be -1 or out of range.
#pragma once

#include <span>
#include <string>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/core/subgraph.h"
#include "tensorflow/lite/util.h"

namespace twite::cli {

inline std::span<const int> indices_of(const TfLiteIntArray* array) {
  if (array == nullptr) return {};
  return {array->data, static_cast<size_t>(array->size)};
}

inline const TfLiteNode& node_at(const tflite::Subgraph& graph, int node) {
  return graph.node_and_registration(node)->first;
}

inline const TfLiteRegistration& kernel_at(const tflite::Subgraph& graph, int node) {
  return graph.node_and_registration(node)->second;
}

// Null if the list has no such tensor.
inline const TfLiteTensor* tensor_in(const tflite::Subgraph& graph, const TfLiteIntArray* list,
                                     size_t position) {
  return position < indices_of(list).size() ? graph.tensor(list->data[position]) : nullptr;
}

// Whether it is in the file, or was computed from what is while the tensors were allocated.
inline bool is_constant(const TfLiteTensor& tensor) {
  return tensor.allocation_type == kTfLiteMmapRo || tensor.allocation_type == kTfLitePersistentRo;
}

// "CONV_2D", or the name of a custom operator.
inline std::string operator_name(const TfLiteRegistration& kernel) {
  const bool is_custom = kernel.builtin_code == kTfLiteBuiltinCustom && kernel.custom_name;
  return is_custom ? kernel.custom_name : tflite::GetOpNameByRegistration(kernel);
}

}  // namespace twite::cli
