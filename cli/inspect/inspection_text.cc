// The text of `twite inspect`.

#include <algorithm>
#include <tuple>

#include "common/print.h"
#include "common/table.h"
#include "common/text.h"
#include "inspect/inspection.h"
#include "inspect/metadata_text.h"

namespace twite::cli {
namespace {

using Rows = std::vector<Row>;

constexpr size_t kMostListed = 8;

void print_section(const char* title, const char* alignment, const Rows& rows) {
  print("\n{}{}\n", title, rows.empty() ? ": none" : "");
  print_table(alignment, rows);
}

std::string some_of(std::vector<std::string> items) {
  if (items.size() <= kMostListed) return joined(items);
  const size_t others = items.size() - kMostListed;
  items.resize(kMostListed);
  return fmt::format("{} and {} more", joined(items), others);
}

// "7" in the primary subgraph, and "2:7" in subgraph 2.
std::string number_of(const NodeFacts& node) {
  return node.subgraph == 0 ? std::to_string(node.index)
                            : fmt::format("{}:{}", node.subgraph, node.index);
}

std::string describe_tensor(const TensorFacts& tensor) {
  std::string layout = describe(tensor.type, tensor.signature);
  if (tensor.scales.empty()) return layout;
  if (tensor.scales.size() > 1) {
    return fmt::format("{}, a scale for each position of axis {}", layout, tensor.quantized_axis);
  }
  return fmt::format("{}, scale {:.6g}, zero point {}", layout, tensor.scales[0],
                     tensor.zero_points.at(0));
}

Rows tensor_rows(const std::vector<TensorFacts>& tensors,
                 const std::vector<TensorMetadata>& metadata, const Inspection* as_outputs_of) {
  Rows rows;
  for (int i = 0; i < tensors.size(); ++i) {
    const std::string role = as_outputs_of ? role_of_output(*as_outputs_of, i) : "";
    rows.push_back(
        {std::to_string(i), tensors[i].name,
         describe_tensor(tensors[i]) + (role.empty() ? "" : ", the detector's " + role)});
    for (const std::string& line : describe_metadata(metadata.at(i))) {
      if (!line.empty()) rows.push_back({"", "  " + line});
    }
  }
  return rows;
}

Rows signature_rows(const Inspection& model) {
  Rows rows;
  for (const SignatureFacts& signature : model.signatures) {
    rows.push_back({fmt::format("{} (subgraph {})", signature.key, signature.subgraph)});
    for (const TensorFacts& x : signature.inputs)
      rows.push_back({"  in", x.name, describe_tensor(x)});
    for (const TensorFacts& y : signature.outputs) {
      rows.push_back({"  out", y.name, describe_tensor(y)});
    }
  }
  return rows;
}

std::string work_of(int64_t multiply_adds) {
  return multiply_adds == 0 ? "" : with_prefix(multiply_adds);
}

Rows operator_rows(const Inspection& model) {
  if (model.operators.empty()) return {};
  Rows rows = {{"nodes", "versions", "multiply-adds", "operator"}};
  for (const auto& [name, kind] : model.operators) {
    rows.push_back({std::to_string(kind.use.nodes), kind.use.versions(),
                    work_of(kind.multiply_adds), kind.use.caption(name)});
  }
  return rows;
}

Rows scheme_rows(const Inspection& model) {
  Rows rows;
  for (const auto& [scheme, nodes] : model.schemes) {
    const bool is_hybrid = scheme.activations == kTfLiteFloat32 && !scheme.scales.empty();
    rows.push_back({counted(nodes, "node"),
                    joined({type_name(scheme.activations) + " activations,",
                            scheme.is_sparse ? "sparse" : "", type_name(scheme.weights), "weights",
                            scheme.scales.empty() ? "" : "scaled " + scheme.scales,
                            is_hybrid ? "(dynamic range)" : ""},
                           " ")});
  }
  return rows;
}

Rows cost_rows(const Inspection& model) {
  uint64_t constants = 0;
  std::vector<std::string> by_type;
  for (const auto& [type, bytes] : model.memory.constant_bytes) {
    constants += bytes;
    by_type.push_back(with_prefix(bytes, "B") + " " + type_name(type));
  }
  return {{"multiply-adds", with_prefix(model.multiply_adds),
           model.subgraphs > 1 ? "with each subgraph counted once" : ""},
          {"constants", with_prefix(constants, "B"), joined(by_type)},
          {"activations", with_prefix(model.memory.activation_bytes, "B"),
           joined({"at once, before fusion",
                   model.memory.has_dynamic_tensors ? "some shapes depend on the data" : ""},
                  "; ")}};
}

Rows state_rows(const StateFacts& state) {
  Rows rows;
  const auto add = [&](size_t count, const char* noun, const std::vector<std::string>& names) {
    if (count > 0) rows.push_back({joined({counted(count, noun), some_of(names)}, ": ")});
  };
  std::vector<std::string> tensors;
  tensors.reserve(state.variable_tensors.size());
  for (const TensorFacts& x : state.variable_tensors) tensors.push_back(describe(x.type, x.shape));
  add(tensors.size(), "variable tensor", tensors);
  add(state.resource_variables.size(), "resource variable", state.resource_variables);
  add(state.hash_tables, "hash table", {});
  add(state.random_generators, "random generator", {});
  return rows;
}

Rows metadata_rows(const Inspection& model) {
  std::vector<std::string> lines = describe_metadata(model.metadata);
  if (!model.description.empty()) lines.push_back("converter's note: " + model.description);
  if (!model.min_runtime.empty()) lines.push_back("needs TensorFlow Lite " + model.min_runtime);
  std::vector<std::string> entries;
  for (const auto& [name, bytes] : model.metadata_entries) {
    entries.push_back(name + " (" + with_prefix(bytes, "B") + ")");
  }
  if (!entries.empty()) lines.push_back("entries: " + joined(entries));
  Rows rows;
  for (const std::string& line : lines) {
    if (!line.empty()) rows.push_back({line});
  }
  return rows;
}

Rows packed_file_rows(const Inspection& model) {
  Rows rows;
  for (const PackedFile& file : model.packed_files) {
    rows.push_back({with_prefix(file.size, "B"), file.name});
  }
  return rows;
}

// A line for what it takes, and one for each operator and reason among the exceptions.
void add_delegate_rows(const DelegateFacts& delegate, const std::vector<NodeFacts>& nodes,
                       Rows& rows) {
  if (!delegate.error.empty()) return rows.push_back({delegate.name + " fails: " + delegate.error});
  size_t taken = 0;
  std::map<std::tuple<bool, std::string, std::string>, std::vector<std::string>> exceptions;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const NodePlacement& place = delegate.delegation.nodes.at(i);
    const bool is_taken = place.partition != NodePlacement::kLeft;
    taken += is_taken;
    if (is_taken && place.reason.empty()) continue;
    exceptions[{is_taken, place.reason, nodes[i].name}].push_back(number_of(nodes[i]));
  }
  rows.push_back(
      {fmt::format("{} takes {} of {}", delegate.name, taken, counted(nodes.size(), "node")) +
       (taken ? ", in " + counted(delegate.delegation.partitions, "partition") : "")});
  for (const auto& [key, numbers] : exceptions) {
    const auto& [is_taken, reason, name] = key;
    rows.push_back(
        {joined({is_taken ? "  uses the plain kernel for" : "  leaves", name,
                 "(" + some_of(numbers) + "):", reason.empty() ? "it gives no reason" : reason},
                " ")});
  }
}

Rows node_rows(const Inspection& model) {
  Rows rows = {{"node", "operator", "multiply-adds", "delegates", "outputs"}};
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const NodeFacts& node = model.nodes[i];
    std::vector<std::string> takers;
    for (const DelegateFacts& delegate : model.delegates) {
      if (delegate.error.empty() &&
          delegate.delegation.nodes[i].partition != NodePlacement::kLeft) {
        takers.push_back(delegate.name.substr(delegate.name.rfind('/') + 1));
      }
    }
    std::vector<std::string> outputs;
    outputs.reserve(node.outputs.size());
    for (const TensorFacts& y : node.outputs)
      outputs.push_back(describe(y.type, y.shape) + " " + y.name);
    rows.push_back({number_of(node), node.name, work_of(node.multiply_adds), joined(takers, " "),
                    joined(outputs)});
  }
  return rows;
}

}  // namespace

void print_inspection(const Inspection& model, bool lists_nodes) {
  print("{}: {}, {} in {}\n", printable(model.path), with_prefix(model.memory.file_bytes, "B"),
        counted(model.nodes.size(), "node"), counted(model.subgraphs, "subgraph"));
  if (!model.problem.empty()) print_section("It cannot run as it is", "l", {{model.problem}});
  print_section("Inputs", "rll", tensor_rows(model.inputs, model.metadata.inputs, nullptr));
  print_section("Outputs", "rll", tensor_rows(model.outputs, model.metadata.outputs, &model));
  print_section("Signatures", "lll", signature_rows(model));
  print_section("Operators", "rrrl", operator_rows(model));
  print_section("Quantization of the nodes with weights", "rl", scheme_rows(model));
  print_section("Arithmetic and memory", "lrl", cost_rows(model));
  print_section("State", "l", state_rows(model.state));
  print_section("Metadata", "l", metadata_rows(model));
  print_section("Packed files", "rl", packed_file_rows(model));
  Rows delegates;
  for (const DelegateFacts& delegate : model.delegates) {
    add_delegate_rows(delegate, model.nodes, delegates);
  }
  if (!delegates.empty()) print_section("Delegates", "l", delegates);
  if (lists_nodes) print_section("Nodes", "rlrll", node_rows(model));
}

}  // namespace twite::cli
