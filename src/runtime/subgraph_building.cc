// The members of Subgraph that build a graph by hand. They check what the model reader would have.
#include <algorithm>
#include <utility>

#include "model/string_table.h"
#include "model/tensor_size.h"
#include "runtime/delegate_calls.h"
#include "runtime/graph.h"
#include "runtime/original_graph.h"
#include "tensorflow/lite/core/subgraph.h"

namespace twite {
namespace {

Status check_not_frozen(const Graph& graph, const char* function) {
  TWITE_REQUIRE(!graph.is_frozen(), "{} is not allowed once a delegate has fixed the graph.",
                function);
  return {};
}

// A delegate keeps to itself the tensors that nobody else needed when it took their nodes.
bool any_inside_group(const Graph& graph, Ints tensors) {
  std::vector<bool> is_inside(graph.tensors.size());
  for (const int index : graph.plan) {
    const TfLiteNode& group = graph.nodes[index].first;
    if (!group.delegate) continue;
    for (const int node : replaced_nodes(group)) {
      for_each_tensor(ints_of(graph.nodes[node].first.outputs),
                      [&](int tensor) { is_inside[tensor] = true; });
    }
    for_each_tensor(ints_of(group.outputs), [&](int tensor) { is_inside[tensor] = false; });
  }
  return std::any_of(tensors.begin(), tensors.end(),
                     [&](int tensor) { return tensor >= 0 && is_inside[tensor]; });
}

TfLiteStatus set_list(Graph& graph, std::vector<int>& list, std::vector<int> tensors) {
  return graph.reporter.attempt([&] {
    for (const int tensor : tensors) {
      Status flaw = tensor == kTfLiteOptionalTensor ? Status() : graph.tensors.check_index(tensor);
      graph.mark_inconsistent(flaw);
      if (!flaw.ok()) return flaw;
    }
    if (tensors == list) return Status();
    if (!graph.delegation.applied.empty() && any_inside_group(graph, tensors))
      undo_delegates(graph);
    graph.is_ready = false;  // The lifetimes have changed.
    list = std::move(tensors);
    return Status();
  });
}

Status check_constant(const TensorDescription& tensor) {
  TWITE_ASSIGN(const size_t needed, bytes_for(tensor.type, tensor.shape));
  TWITE_REQUIRE(tensor.sparsity || tensor.bytes >= needed,
                "The constant '{}' needs {} bytes, but has {}.", tensor.name, needed, tensor.bytes);
  if (tensor.type != kTfLiteString) return {};
  TWITE_ASSIGN(const TensorSize size, size_of_tensor(tensor.type, tensor.shape));
  return check_string_table(tensor.data, tensor.bytes, size.elements);
}

Status define(Graph& graph, int index, TensorDescription tensor,
              const tflite::Allocation* allocation) {
  TWITE_TRY(graph.tensors.check_index(index));
  // A kernel may define a tensor of its own while the graph runs.
  if (!graph.is_busy) {
    TWITE_TRY(check_not_frozen(graph, "SetTensorParameters"));
    graph.is_ready = false;
    ++graph.environment.revision;
  }
  return graph.tensors.define(index, std::move(tensor), allocation);
}

}  // namespace
}  // namespace twite

namespace tflite {

TfLiteStatus Subgraph::AddTensors(int tensors_to_add, int* first_new_tensor_index) {
  return context()->AddTensors(context(), tensors_to_add, first_new_tensor_index);
}

TfLiteStatus Subgraph::SetInputs(std::vector<int> inputs) {
  return twite::set_list(*graph_, graph_->inputs, std::move(inputs));
}

TfLiteStatus Subgraph::SetOutputs(std::vector<int> outputs) {
  return twite::set_list(*graph_, graph_->outputs, std::move(outputs));
}

TfLiteStatus Subgraph::SetVariables(std::vector<int> variables) {
  return twite::set_list(*graph_, graph_->variables, std::move(variables));
}

TfLiteStatus Subgraph::AddNodeWithParameters(
    const std::vector<int>& inputs, const std::vector<int>& outputs,
    const std::vector<int>& intermediates, const char* init_data, size_t init_data_size,
    void* builtin_data, const TfLiteRegistration* registration, int* node_index) {
  twite::NodeDefinition definition{inputs, outputs, intermediates,
                                   twite::Malloced<void>(builtin_data)};
  if (init_data) definition.custom_options = {init_data, init_data_size};
  return graph_->reporter.attempt([&] {
    TWITE_TRY(twite::check_not_frozen(*graph_, "AddNodeWithParameters"));
    TWITE_REQUIRE(registration != nullptr, "A node needs a registration.");
    if (twite::Status flaw = graph_->check_node(definition); !flaw.ok()) {
      graph_->mark_inconsistent(flaw);
      return flaw;
    }
    TWITE_ASSIGN(const int node, graph_->add_node(std::move(definition), *registration));
    if (node_index) *node_index = node;
    return twite::Status();
  });
}

TfLiteStatus Subgraph::SetTensorParametersReadOnly(int tensor_index, TfLiteType type,
                                                   const char* name, const std::vector<int>& dims,
                                                   TfLiteQuantization quantization,
                                                   const char* buffer, size_t bytes,
                                                   const Allocation* allocation,
                                                   TfLiteSparsity* sparsity) {
  twite::TensorDescription tensor{name, type};
  tensor.quantization = twite::OwnedQuantization(quantization);
  tensor.sparsity.reset(sparsity);
  alignas(twite::kTensorAlignment) static constexpr char kNoBytes = 0;
  tensor.data = buffer ? buffer : &kNoBytes;
  tensor.bytes = buffer ? bytes : 0;
  tensor.misaligned = twite::is_misaligned(type, tensor.data);
  return graph_->reporter.attempt([&] {
    tensor.shape = dims;
    TWITE_TRY(twite::check_constant(tensor));
    return twite::define(*graph_, tensor_index, std::move(tensor), allocation);
  });
}

TfLiteStatus Subgraph::SetTensorParametersReadWrite(int tensor_index, TfLiteType type,
                                                    const char* name, const std::vector<int>& dims,
                                                    TfLiteQuantization quantization,
                                                    bool is_variable,
                                                    const std::vector<int>& dims_signature) {
  twite::TensorDescription tensor{name, type};
  tensor.quantization = twite::OwnedQuantization(quantization);
  tensor.is_variable = is_variable;
  return graph_->reporter.attempt([&] {
    TWITE_REQUIRE(!is_variable || !twite::is_sized_by_writer(type),
                  "A tensor of type {} cannot be a variable.", type);
    tensor.shape = dims;
    tensor.signature = dims_signature;
    TWITE_ASSIGN(tensor.bytes, twite::bytes_for(type, dims));
    return twite::define(*graph_, tensor_index, std::move(tensor), nullptr);
  });
}

}  // namespace tflite
