#include "inspect/costs.h"

#include <algorithm>
#include <set>

#include "common/nodes.h"
#include "twite/operator_traits.h"

namespace twite::cli {
namespace {

NodeCost cost_of(const tflite::Subgraph& graph, int node) {
  const auto cost = operator_traits(kernel_at(graph, node)).cost;
  return cost ? cost(*graph.context(), node_at(graph, node)) : NodeCost{};
}

const char* scales_of(const TfLiteTensor& weights) {
  const void* parameters = weights.quantization.params;
  if (parameters == nullptr) return "";
  switch (weights.quantization.type) {
    case kTfLiteAffineQuantization: {
      const TfLiteFloatArray* scales =
          static_cast<const TfLiteAffineQuantization*>(parameters)->scale;
      return scales != nullptr && scales->size > 1 ? "per channel" : "per tensor";
    }
    case kTfLiteMultiAxisQuantization:
      return static_cast<const TfLiteMultiAxisQuantization*>(parameters)->blocksize > 0
                 ? "per block"
                 : "per channel";
    default:
      return "per block";
  }
}

}  // namespace

int64_t count_multiply_adds(const tflite::Subgraph& graph, int node) {
  constexpr double kMost = 1e15;  // Years of work, and still exact.
  const double count = cost_of(graph, node).multiply_adds;
  return static_cast<int64_t>(count < kMost ? count : kMost);
}

void count_schemes(const tflite::Subgraph& graph, std::map<Scheme, int>& counts) {
  std::map<int, int> stored_as;  // For a tensor that only expands another.
  const auto stored = [&](int tensor) {
    return stored_as.contains(tensor) ? stored_as[tensor] : tensor;
  };
  for (int index = 0; index < graph.nodes_size(); ++index) {
    const TfLiteNode& node = node_at(graph, index);
    if (operator_traits(kernel_at(graph, index)).expands_weights &&
        !indices_of(node.inputs).empty() && !indices_of(node.outputs).empty()) {
      stored_as[node.outputs->data[0]] = stored(node.inputs->data[0]);
    }
    const NodeCost cost = cost_of(graph, index);
    const std::span<const int> inputs = indices_of(node.inputs);
    if (cost.weights_input < 0 || cost.weights_input >= inputs.size()) continue;
    const TfLiteTensor* weights = graph.tensor(stored(inputs[cost.weights_input]));
    const TfLiteTensor* data = tensor_in(graph, node.inputs, cost.data_input);
    if (weights == nullptr || data == nullptr || !is_constant(*weights)) continue;
    ++counts[{data->type, weights->type, scales_of(*weights), weights->sparsity != nullptr}];
  }
}

std::map<TfLiteType, uint64_t> count_constant_bytes(const tflite::Interpreter& interpreter) {
  std::map<TfLiteType, uint64_t> bytes;
  std::set<const void*> seen;
  for (int i = 0; i < interpreter.subgraphs_size(); ++i) {
    const tflite::Subgraph& graph = *interpreter.subgraph(i);
    for (int index = 0; index < graph.tensors_size(); ++index) {
      const TfLiteTensor& tensor = *graph.tensor(index);
      if (tensor.allocation_type != kTfLiteMmapRo || tensor.bytes == 0) continue;
      if (seen.insert(tensor.data.data).second) bytes[tensor.type] += tensor.bytes;
    }
  }
  return bytes;
}

uint64_t peak_activation_bytes(const tflite::Subgraph& graph) {
  const int end = static_cast<int>(graph.nodes_size());
  std::map<int, std::pair<int, int>> lives;  // By tensor: its first and its last node.
  const auto use = [&](std::span<const int> tensors, int node) {
    for (const int tensor : tensors)
      lives.try_emplace(tensor, node, node).first->second.second = node;
  };
  use(graph.inputs(), 0);
  for (int node = 0; node < end; ++node) {
    use(indices_of(node_at(graph, node).inputs), node);
    use(indices_of(node_at(graph, node).outputs), node);
  }
  use(graph.inputs(), end);
  use(graph.outputs(), end);

  std::vector<uint64_t> changes(end + 2);
  for (const auto& [index, life] : lives) {
    const TfLiteTensor* tensor = graph.tensor(index);
    if (tensor == nullptr || is_constant(*tensor) || tensor->is_variable) continue;
    changes[life.first] += tensor->bytes;
    changes[life.second + 1] -= tensor->bytes;
  }
  uint64_t alive = 0;
  uint64_t peak = 0;
  for (const uint64_t change : changes) peak = std::max(peak, alive += change);
  return peak;
}

}  // namespace twite::cli
