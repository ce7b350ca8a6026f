#include "runtime/preparation.h"

#include <algorithm>
#include <utility>

#include "runtime/delegate_calls.h"
#include "runtime/kernel_calls.h"
#include "runtime/missing_operators.h"
#include "tensorflow/lite/interpreter.h"

namespace twite {
namespace {

constexpr int kHeadroom = tflite::Interpreter::kTensorsCapacityHeadroom;

bool any_dynamic(const Graph& graph, Ints tensors) {
  return std::any_of(tensors.begin(), tensors.end(), [&](int tensor) {
    return tensor >= 0 && graph.tensors[tensor].allocation_type == kTfLiteDynamic;
  });
}

// Appends the tensor's index, type, rank and dimensions.
void assume(const Graph& graph, int index, std::vector<int>& assumptions) {
  const TfLiteTensor& tensor = graph.tensors[index];
  const Ints dims = ints_of(tensor.dims);
  assumptions.insert(assumptions.end(), {index, tensor.type, static_cast<int>(dims.size())});
  assumptions.insert(assumptions.end(), dims.begin(), dims.end());
}

bool still_hold(const Graph& graph, Ints assumptions) {
  while (!assumptions.empty()) {
    const TfLiteTensor& tensor = graph.tensors[assumptions[0]];
    const Ints dims = assumptions.subspan(3, assumptions[2]);
    if (tensor.type != assumptions[1] || !same_ints(ints_of(tensor.dims), dims)) return false;
    assumptions = assumptions.subspan(3 + dims.size());
  }
  return true;
}

// Writing strings changes an input's shape without a resize, so the first stage has some too.
std::vector<int> assumptions_at(const Graph& graph, int position) {
  std::vector<int> assumptions;
  if (position > 0) {
    for_each_tensor(ints_of(graph.step(position - 1).first.outputs),
                    [&](int tensor) { assume(graph, tensor, assumptions); });
    return assumptions;
  }
  for_each_tensor(graph.inputs, [&](int tensor) {
    if (graph.tensors[tensor].allocation_type == kTfLiteDynamic) assume(graph, tensor, assumptions);
  });
  return assumptions;
}

// Gives kTfLiteOutputShapeNotKnown if the nodes after this one must wait until it has run.
TfLiteStatus prepare_node(Graph& graph, int index) {
  TF_LITE_ENSURE_STATUS(graph.reporter.check(check_deadline()));
  auto& [node, registration] = graph.nodes[index];
  if (node.delegate && has_flag(*node.delegate, kTfLiteDelegateFlagsRequirePropagatedShapes)) {
    for (const int replaced : replaced_nodes(node)) {
      const TfLiteStatus status = prepare_node(graph, replaced);
      if (status == kTfLiteOutputShapeNotKnown) break;
      TF_LITE_ENSURE_STATUS(status);
    }
  }
  graph.tensors.reserve_more(kHeadroom);
  const TfLiteStatus status = prepare_kernel(&graph.context, registration, &node);
  if (status != kTfLiteOk && status != kTfLiteOutputShapeNotKnown) {
    graph.reporter.fail("Node number {} ({}) failed to prepare.", index,
                        operator_name(registration));
    return status;
  }
  return any_dynamic(graph, ints_of(node.outputs)) ? kTfLiteOutputShapeNotKnown : status;
}

// Prepares the nodes of the stage that starts at `position`, and moves that to its end.
TfLiteStatus prepare_nodes(Graph& graph, int& position) {
  if (position == 0) {
    graph.has_dynamic_tensors = any_dynamic(graph, graph.outputs);
    graph.defers_shapes = false;
  }
  TfLiteStatus status = kTfLiteOk;
  while (status == kTfLiteOk && position < graph.plan.size()) {
    status = prepare_node(graph, graph.plan[position++]);
  }
  graph.tensors.reserve_more(kHeadroom);  // Now, so that Invoke need not move the tensors.
  if (status != kTfLiteOutputShapeNotKnown) return status;
  graph.has_dynamic_tensors = graph.defers_shapes = true;
  return kTfLiteOk;
}

TfLiteStatus prepare_next_stage(Graph& graph) {
  const int first = graph.prepared_nodes();
  graph.memory.rewind(first);
  Stage stage{first, assumptions_at(graph, first)};
  TF_LITE_ENSURE_STATUS(prepare_nodes(graph, stage.end));
  TF_LITE_ENSURE_STATUS(graph.reporter.check(graph.memory.place(first, stage.end)));
  TF_LITE_ENSURE_STATUS(
      graph.reporter.check(graph.custom_allocations.check(graph.memory, stage.end)));
  graph.stages.push_back(std::move(stage));
  return kTfLiteOk;
}

bool has_unresolved_node(const Graph& graph) {
  return std::any_of(graph.plan.begin(), graph.plan.end(),
                     [&](int node) { return is_unresolved(graph.nodes[node].second); });
}

void report_unresolved_nodes(const Environment& environment) {
  MissingOperators missing;
  for (int i = 0; i < environment.graph_count(); ++i) {
    for (const int node : environment.graph(i).plan) {
      const TfLiteRegistration& registration = environment.graph(i).nodes[node].second;
      if (is_unresolved(registration)) missing.add_custom(registration.custom_name);
    }
  }
  environment.reporter.fail("{}", missing.message());
}

// A larger tensor may be declared, but kernels add up sizes without checking.
Status check_sizes(const Graph& graph) {
  constexpr uint64_t kMaxBytes = INT64_MAX / 8;
  for (int i = 0; i < graph.tensors.size(); ++i) {
    const uint64_t bytes = graph.tensors[i].bytes;
    TWITE_REQUIRE_OR(bytes <= kMaxBytes,
                     exhausted("Out of memory: tensor {} has {} bytes.", i, bytes));
  }
  return {};
}

TfLiteStatus start_over(Graph& graph) {
  graph.is_ready = false;
  TF_LITE_ENSURE_STATUS(graph.reporter.check(graph.consistency));
  TF_LITE_ENSURE_STATUS(graph.reporter.check(check_sizes(graph)));
  if (has_unresolved_node(graph)) {
    report_unresolved_nodes(graph.environment);
    return kTfLiteUnresolvedOps;
  }
  graph.stages.clear();
  graph.memory.restart();
  return kTfLiteOk;
}

}  // namespace

TfLiteStatus allocate_tensors(Graph& graph) {
  if (graph.is_ready && !any_dynamic(graph, graph.inputs)) {
    return graph.reporter.check(
        graph.custom_allocations.check(graph.memory, graph.prepared_nodes()));
  }
  const tflite::ScopedProfile event(graph.active_profiler(), "AllocateTensors");
  TF_LITE_ENSURE_STATUS(start_over(graph));
  TF_LITE_ENSURE_STATUS(prepare_next_stage(graph));
  graph.tensors.reset_variables();
  graph.is_ready = true;
  return kTfLiteOk;
}

TfLiteStatus settle_shapes(Graph& graph) {
  if (graph.is_ready) return kTfLiteOk;
  TF_LITE_ENSURE_STATUS(start_over(graph));
  int position = 0;
  return prepare_nodes(graph, position);
}

TfLiteStatus refresh_stage(Graph& graph, int stage) {
  if (stage < graph.stages.size() && still_hold(graph, graph.stages[stage].assumptions)) {
    return kTfLiteOk;
  }
  graph.stages.resize(stage);
  return prepare_next_stage(graph);
}

}  // namespace twite
