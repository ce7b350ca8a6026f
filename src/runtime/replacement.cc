#include "runtime/replacement.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "base/log.h"
#include "runtime/delegate_calls.h"
#include "runtime/partitioner.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/interpreter.h"

namespace twite {
namespace {

Grouping grouping_for(const tflite::InterpreterOptions& options) {
  if (options.GetDisableDelegateNodeFusion() || options.GetPreserveAllTensors()) {
    return Grouping::kSingle;
  }
  return options.GetDisableDelegateClustering() ? Grouping::kConsecutive : Grouping::kClustered;
}

// The model's edges join its own nodes, some of which earlier delegates now stand for.
std::vector<std::pair<int, int>> edges_between_positions(const Graph& graph,
                                                         const std::vector<ControlEdge>& edges) {
  std::vector<int> position_of(graph.nodes.size(), -1);
  for (int position = 0; position < graph.plan.size(); ++position) {
    position_of[graph.plan[position]] = position;
  }
  for (int node = graph.nodes.size() - 1; node >= 0; --node) {
    if (position_of[node] < 0) continue;
    for (const int replaced : replaced_nodes(graph.nodes[node].first)) {
      position_of[replaced] = position_of[node];
    }
  }
  std::vector<std::pair<int, int>> result;
  result.reserve(edges.size());
  for (const auto& [from, to] : edges) result.emplace_back(position_of[from], position_of[to]);
  return result;
}

Result<std::vector<Group>> find_groups(const Graph& graph, Ints claimed, bool one_each = false) {
  std::vector<bool> is_claimed(graph.nodes.size());
  for (const int node : claimed) {
    TWITE_REQUIRE(graph.nodes.contains(node), "A delegate claims the invalid node index {}.", node);
    is_claimed[node] = true;
  }
  PartitionProblem problem;
  problem.nodes.reserve(graph.plan.size());
  for (const int index : graph.plan) {
    const TfLiteNode& node = graph.nodes[index].first;
    problem.nodes.push_back({ints_of(node.inputs), ints_of(node.outputs), is_claimed[index],
                             node.might_have_side_effect});
  }
  for (int tensor = 0; tensor < graph.tensors.size(); ++tensor) {
    problem.is_variable.push_back(graph.tensors[tensor].is_variable);
  }
  problem.graph_outputs = graph.outputs;
  if (const auto& edges = graph.delegation.control_edges) {
    problem.control_edges = edges_between_positions(graph, *edges);
  }
  problem.grouping = one_each ? Grouping::kSingle : grouping_for(graph.environment.options);
  return partition(problem);
}

std::vector<int> nodes_of(const Graph& graph, const Group& group) {
  std::vector<int> nodes;
  nodes.reserve(group.positions.size());
  for (const int position : group.positions) nodes.push_back(graph.plan[position]);
  return nodes;
}

// Such as "0-3, 7".
std::string describe_runs(Ints nodes) {
  std::string text;
  for (size_t first = 0, last = 0; first < nodes.size(); first = ++last) {
    while (last + 1 < nodes.size() && nodes[last + 1] == nodes[last] + 1) ++last;
    text += format(first == 0 ? "{}" : ", {}", nodes[first]);
    if (last > first) text += format("-{}", nodes[last]);
  }
  return text;
}

void log_groups(const Graph& graph, const std::vector<Group>& groups, const char* delegate_name) {
  std::map<std::string, int> left;
  for (const Group& group : groups) {
    const std::vector<int> nodes = nodes_of(graph, group);
    if (group.is_claimed) {
      log_info("subgraph {}: {} takes {} of {} nodes as one group: {}", graph.index, delegate_name,
               nodes.size(), graph.plan.size(), describe_runs(nodes));
      continue;
    }
    for (const int node : nodes) ++left[operator_name(graph.nodes[node].second)];
  }
  for (const auto& [name, count] : left) {
    log_info("subgraph {}: {} leaves {} x {}", graph.index, delegate_name, count, name);
  }
}

// Whether a resize leaves the delegate's nodes in place without preparing the kernels they replace.
bool outlasts_replaced_kernels(const Graph& graph, const TfLiteDelegate& delegate) {
  return has_flag(delegate, kTfLiteDelegateFlagsAllowDynamicTensors) &&
         !has_flag(delegate, kTfLiteDelegateFlagsRequirePropagatedShapes) &&
         !graph.delegation.fixes_shapes;
}

Result<int> add_delegate_node(Graph& graph, const Group& group,
                              const TfLiteRegistration& registration, TfLiteDelegate& delegate) {
  for (const int tensor : group.outputs) {
    const TfLiteDelegate* owner = graph.tensors[tensor].delegate;
    TWITE_REQUIRE(owner == nullptr || owner == &delegate,
                  "{} cannot write tensor {}, which belongs to another delegate.",
                  operator_name(registration), tensor);
    // Its readers would take the value for the present shapes as a constant for good.
    if (outlasts_replaced_kernels(graph, delegate)) graph.tensors.unfold(tensor);
  }
  const std::vector<int> nodes = nodes_of(graph, group);
  NodeDefinition definition{group.inputs, group.outputs};
  definition.builtin_data = make_delegate_params(delegate, nodes, group.inputs, group.outputs);
  definition.has_side_effect = std::any_of(nodes.begin(), nodes.end(), [&](int node) {
    return graph.nodes[node].first.might_have_side_effect;
  });
  graph.tensors.reserve_more(tflite::Interpreter::kTensorsCapacityHeadroom);
  TWITE_ASSIGN(const int node, graph.nodes.add(std::move(definition), registration));
  graph.nodes[node].first.delegate = &delegate;
  return node;
}

Status replace_groups(Graph& graph, const TfLiteRegistration& registration, Ints claimed,
                      TfLiteDelegate& delegate, bool one_each) {
  TWITE_ASSIGN(const std::vector<Group> groups, find_groups(graph, claimed, one_each));
  if (logs_info()) log_groups(graph, groups, operator_name(registration));
  std::vector<int> plan;
  for (const Group& group : groups) {
    if (group.is_claimed) {
      TWITE_ASSIGN(const int node, add_delegate_node(graph, group, registration, delegate));
      plan.push_back(node);
    } else {
      for (const int position : group.positions) plan.push_back(graph.plan[position]);
    }
  }
  for (const Group& group : groups) {
    if (!group.is_claimed) continue;
    for (const int tensor : group.outputs) graph.tensors[tensor].delegate = &delegate;
  }
  graph.plan = std::move(plan);
  graph.is_ready = false;
  graph.memory.release_activations();  // The new plan needs less.
  return {};
}

}  // namespace

TfLiteStatus replace_nodes(Graph& graph, TfLiteRegistration registration, Ints claimed,
                           TfLiteDelegate& delegate, bool one_each) {
  if (is_opaque(delegate)) {
    if (registration.registration_external == nullptr) {
      graph.reporter.fail("The kernel of an opaque delegate must be a TfLiteOperator.");
      return kTfLiteDelegateError;
    }
    registration.registration_external =
        graph.environment.operators.adopt(graph.index, registration.registration_external);
  }
  registration.builtin_code = kTfLiteBuiltinDelegate;
  if (claimed.empty()) {
    log_info("subgraph {}: {} takes no nodes", graph.index, operator_name(registration));
    return kTfLiteOk;
  }
  return graph.reporter.check(replace_groups(graph, registration, claimed, delegate, one_each));
}

Status preview_groups(Graph& graph, Ints claimed) {
  // `claimed` may be an array of the last preview, so it is read before that goes.
  TWITE_ASSIGN(const std::vector<Group> groups, find_groups(graph, claimed));
  LentArrays& lent = graph.delegation.lent;
  lent.preview.clear();
  lent.preview_arrays.clear();
  const auto lend = [&](Ints values) {
    return lent.preview_arrays.emplace_back(copy_ints(values)).get();
  };
  for (const Group& group : groups) {
    if (!group.is_claimed) continue;
    lent.preview.push_back(
        {nullptr, lend(nodes_of(graph, group)), lend(group.inputs), lend(group.outputs)});
  }
  return {};
}

}  // namespace twite
