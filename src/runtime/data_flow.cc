#include "runtime/data_flow.h"

#include <vector>

#include "tensorflow/lite/builtin_ops.h"

namespace twite {
namespace {

constexpr int kNone = -1;
constexpr int kApplication = -2;

struct Uses {
  int writer = kNone;
  int last_reader = kNone;
};

Status check_write(Graph& graph, int node, int index, const Uses& uses, bool may_work_in_place) {
  const TfLiteTensor& tensor = graph.tensors[index];
  TWITE_REQUIRE(tensor.allocation_type != kTfLiteMmapRo, "Node {} writes the constant tensor {}.",
                node, index);
  if (uses.last_reader == node && may_work_in_place) return {};
  TWITE_REQUIRE(uses.last_reader != node, "Tensor {} is both an input and an output of node {}.",
                index, node);
  TWITE_REQUIRE(uses.writer != kApplication, "Node {} writes tensor {}, an input of its subgraph.",
                node, index);
  TWITE_REQUIRE(uses.writer == kNone, "Nodes {} and {} both write tensor {}.", uses.writer, node,
                index);
  if (uses.last_reader == kNone) return {};
  TWITE_REQUIRE(tensor.is_variable, "Node {} reads tensor {} before node {} writes it.",
                uses.last_reader, index, node);
  graph.tensors.pin(index);
  return {};
}

}  // namespace

Status check_data_flow(Graph& graph, bool trusts_custom_kernels) {
  std::vector<Uses> uses(graph.tensors.size());
  for_each_tensor(graph.inputs, [&](int tensor) { uses[tensor].writer = kApplication; });
  for (const int index : graph.plan) {
    const auto& [node, registration] = graph.nodes[index];
    const bool may_work_in_place =
        is_unresolved(registration) ||
        (registration.builtin_code == kTfLiteBuiltinCustom && trusts_custom_kernels);
    for_each_tensor(ints_of(node.inputs), [&](int tensor) { uses[tensor].last_reader = index; });
    for (const int tensor : ints_of(node.outputs)) {
      if (tensor == kTfLiteOptionalTensor) continue;
      TWITE_TRY(check_write(graph, index, tensor, uses[tensor], may_work_in_place));
      uses[tensor].writer = index;
    }
  }
  return {};
}

}  // namespace twite
