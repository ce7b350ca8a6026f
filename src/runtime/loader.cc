#include "runtime/loader.h"

#include <algorithm>
#include <utility>

#include "runtime/data_flow.h"
#include "runtime/graph.h"
#include "tensorflow/lite/interpreter.h"

namespace twite {
namespace {

// The application writes to an input, so it cannot stay in the model's read-only bytes. Returns the
// data that the file has for it.
Result<std::string_view> make_input_writable(TensorDescription& tensor) {
  if (tensor.data == nullptr) return std::string_view();
  TWITE_REQUIRE(!tensor.sparsity, "The input '{}' has sparse data in the file.", tensor.name);
  const std::string_view data(std::exchange(tensor.data, nullptr), tensor.bytes);
  tensor.misaligned = false;
  TWITE_ASSIGN(tensor.bytes, bytes_for(tensor.type, tensor.shape));
  return data;
}

// The input holds `data` until the application writes or resizes it.
Status preset_input(Graph& graph, int index, std::string_view data) {
  TfLiteTensor& tensor = graph.tensors[index];
  if (tensor.type == kTfLiteString) {
    TWITE_TRY(graph.tensors.allocate_dynamic(tensor, data.size()));
  } else {
    tensor.allocation_type = kTfLiteArenaRwPersistent;
    TWITE_TRY(graph.tensors.give_own_memory(index));
  }
  data.copy(tensor.data.raw, tensor.bytes);
  return {};
}

// Any other subgraph gets all its inputs from the node that calls it.
bool is_entry_point(const Graph& graph) {
  return graph.index == 0 ||
         std::ranges::any_of(graph.environment.signatures.all(), [&](const auto& signature) {
           return signature.subgraph == graph.index;
         });
}

Status load_tensors(Graph& graph, SubgraphDescription& subgraph) {
  std::vector<std::pair<int, std::string_view>> presets;
  for (const int input : subgraph.inputs) {
    TWITE_ASSIGN(const std::string_view data, make_input_writable(subgraph.tensors[input]));
    const TensorDescription& tensor = subgraph.tensors[input];
    const bool has_values = tensor.bytes > 0 || tensor.type == kTfLiteString;
    if (!data.empty() && has_values && is_entry_point(graph)) presets.emplace_back(input, data);
  }
  const int count = static_cast<int>(subgraph.tensors.size());
  graph.tensors.reserve_more(count + tflite::Interpreter::kTensorsCapacityHeadroom);
  TWITE_TRY(graph.tensors.add(count));
  for (int index = 0; index < count; ++index) {
    TensorDescription& tensor = subgraph.tensors[index];
    if (tensor.is_variable) graph.variables.push_back(index);
    TWITE_TRY(graph.tensors.define(index, std::move(tensor), graph.environment.allocation));
  }
  for (const auto& [input, data] : presets) TWITE_TRY(preset_input(graph, input, data));
  graph.name = subgraph.name;
  graph.inputs = std::move(subgraph.inputs);
  graph.outputs = std::move(subgraph.outputs);
  graph.delegation.control_edges = std::move(subgraph.control_edges);
  return {};
}

Status load_nodes(Graph& graph, SubgraphDescription& subgraph,
                  const std::vector<TfLiteRegistration>& registrations) {
  for (OperatorDescription& op : subgraph.operators) {
    NodeDefinition definition{op.inputs, op.outputs, op.intermediates, std::move(op.builtin_data),
                              op.custom_options};
    if (const Status flaw = graph.check_node(definition); !flaw.ok()) {
      graph.mark_inconsistent(flaw);
      // The node stays, so that the later ones keep their indices.
      definition.inputs = definition.outputs = definition.intermediates = {};
    }
    Result<int> node = graph.add_node(std::move(definition), registrations[op.code_index]);
    if (!node.ok()) return std::move(node).status();
  }
  return {};
}

void name_tensors_after_signatures(Environment& environment) {
  for (const SignatureDescription& signature : environment.signatures.all()) {
    for (const auto* tensors : {&signature.inputs, &signature.outputs}) {
      for (const auto& [name, tensor] : *tensors) {
        environment.graph(signature.subgraph).tensors[static_cast<int>(tensor)].name = name.c_str();
      }
    }
  }
}

}  // namespace

Status load_subgraphs(Environment& environment, ModelDescription model,
                      const std::vector<TfLiteRegistration>& registrations,
                      bool trusts_custom_kernels) {
  environment.metadata = std::move(model.metadata);
  environment.signatures.assign(std::move(model.signatures));
  while (environment.graph_count() < model.subgraphs.size()) environment.add_graph();
  for (int i = 0; i < environment.graph_count(); ++i) {
    TWITE_TRY(load_tensors(environment.graph(i), model.subgraphs[i]));
  }
  if (environment.options.GetUseSignatureTensorNames()) name_tensors_after_signatures(environment);
  for (int i = 0; i < environment.graph_count(); ++i) {
    Graph& graph = environment.graph(i);
    TWITE_TRY(load_nodes(graph, model.subgraphs[i], registrations));
    graph.mark_inconsistent(check_data_flow(graph, trusts_custom_kernels));
  }
  return {};
}

}  // namespace twite
