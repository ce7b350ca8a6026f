#include <array>
#include <cstdio>

#include "model/tensor_type.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/optional_debug_tools.h"
#include "tensorflow/lite/util.h"

namespace tflite {
namespace {

// In the order of TfLiteAllocationType.
constexpr std::array kAllocationNames = {"none",     "constant", "arena",   "persistent", "dynamic",
                                         "prepared", "custom",   "variant", "device"};

std::string list(const std::vector<int>& indices) {
  return GetShapeDebugString(BuildTfLiteArray(indices).get());
}

void print_tensor(int index, const TfLiteTensor& tensor) {
  std::printf("  Tensor %3d %-10s %-10s %10zu bytes %s %s\n", index, twite::type_name(tensor.type),
              kAllocationNames[tensor.allocation_type], tensor.bytes,
              GetShapeDebugString(tensor.dims).c_str(), tensor.name != nullptr ? tensor.name : "");
}

void print_node(int index, const TfLiteNode& node, const TfLiteRegistration& registration) {
  std::printf("  Node %3d %s %s -> %s\n", index, GetOpNameByRegistration(registration).c_str(),
              GetShapeDebugString(node.inputs).c_str(), GetShapeDebugString(node.outputs).c_str());
}

void print_subgraph(int index, const Subgraph& graph) {
  std::printf("Subgraph %d '%s': inputs %s, outputs %s\n", index, graph.GetName().c_str(),
              list(graph.inputs()).c_str(), list(graph.outputs()).c_str());
  for (int i = 0; i < static_cast<int>(graph.tensors_size()); ++i)
    print_tensor(i, *graph.tensor(i));
  for (int i = 0; i < static_cast<int>(graph.nodes_size()); ++i) {
    const auto* entry = graph.node_and_registration(i);
    print_node(i, entry->first, entry->second);
  }
  std::printf("  Execution plan %s\n", list(graph.execution_plan()).c_str());
}

}  // namespace

void PrintInterpreterState(const Interpreter* interpreter) {
  for (int i = 0; i < static_cast<int>(interpreter->subgraphs_size()); ++i) {
    print_subgraph(i, *interpreter->subgraph(i));
  }
}

}  // namespace tflite
