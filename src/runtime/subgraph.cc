// The members of Subgraph that run it and describe it.
#include "tensorflow/lite/core/subgraph.h"

#include <algorithm>

#include "runtime/buffer_handles.h"
#include "runtime/delegation.h"
#include "runtime/graph.h"
#include "runtime/invocation.h"
#include "runtime/original_graph.h"
#include "runtime/preparation.h"

namespace twite {
namespace {

Status check_only_open_dimensions_change(const TfLiteTensor& tensor, Ints dims) {
  const Ints current = ints_of(tensor.dims);
  const Ints signature = ints_of(TfLiteTensorGetDimsSignature(&tensor));
  TWITE_REQUIRE(dims.size() == current.size() && dims.size() == signature.size(),
                "ResizeInputTensorStrict only allows mutating unknown dimensions, and cannot "
                "change the rank from {} to {}.",
                signature.size(), dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    TWITE_REQUIRE(signature[axis] == -1 || signature[axis] == dims[axis],
                  "ResizeInputTensorStrict only allows mutating unknown dimensions. Dimension {} "
                  "of the tensor '{}' is fixed at {}, and cannot become {}.",
                  axis, tensor.name, signature[axis], dims[axis]);
  }
  return {};
}

Status resize_input(Graph& graph, int index, Ints dims, bool is_strict) {
  TWITE_TRY(graph.tensors.check_index(index));
  TfLiteTensor& tensor = graph.tensors[index];
  if (is_strict) TWITE_TRY(check_only_open_dimensions_change(tensor, dims));
  if (tensor.data.data != nullptr && same_ints(ints_of(tensor.dims), dims)) return {};
  // Static kernels go first, so that no failure can leave them with a shape they did not expect.
  if (graph.delegation.fixes_shapes && tensor.allocation_type != kTfLiteMmapRo &&
      bytes_for(tensor.type, dims).ok()) {
    undo_delegates(graph);
  }
  TWITE_TRY(graph.tensors.resize(tensor, copy_ints(dims)));
  graph.is_ready = false;
  return {};
}

// The application cannot know which of its outputs happen to be constants.
bool is_folded_output(const Graph& graph, int index) {
  return graph.tensors.contains(index) &&
         graph.tensors[index].allocation_type == kTfLitePersistentRo &&
         !is_sized_by_writer(graph.tensors[index].type) &&
         std::find(graph.outputs.begin(), graph.outputs.end(), index) != graph.outputs.end();
}

}  // namespace
}  // namespace twite

namespace tflite {

Subgraph::Subgraph(twite::Environment& environment, int index)
    : graph_(std::make_unique<twite::Graph>(environment, *this, index)) {}

Subgraph::~Subgraph() = default;

TfLiteStatus Subgraph::AllocateTensors() {
  return graph_->reporter.guard([&] {
    const twite::DeadlineScope deadline(graph_->environment.limits.seconds);
    TF_LITE_ENSURE_STATUS(twite::reapply_delegates(*graph_));
    return graph_->exclusively([&] { return twite::allocate_tensors(*graph_); });
  });
}

TfLiteStatus Subgraph::Invoke() { return twite::invoke(*graph_); }

TfLiteStatus Subgraph::ResizeInputTensor(int tensor_index, const std::vector<int>& dims) {
  return graph_->exclusively([&] {
    return graph_->reporter.check(twite::resize_input(*graph_, tensor_index, dims, false));
  });
}

TfLiteStatus Subgraph::ResizeInputTensorStrict(int tensor_index, const std::vector<int>& dims) {
  return graph_->exclusively([&] {
    return graph_->reporter.check(twite::resize_input(*graph_, tensor_index, dims, true));
  });
}

TfLiteStatus Subgraph::ReleaseNonPersistentMemory() {
  return graph_->exclusively([&] {
    graph_->is_ready = false;
    graph_->memory.release_activations();
    graph_->memory.release_inputs();
    graph_->workspace.release();
    return kTfLiteOk;
  });
}

TfLiteStatus Subgraph::ResetVariableTensors() {
  graph_->tensors.reset_variables();
  return kTfLiteOk;
}

TfLiteStatus Subgraph::EnsureTensorDataIsReadable(int tensor_index) {
  return graph_->reporter.attempt([&] {
    TWITE_TRY(graph_->tensors.check_index(tensor_index));
    return twite::make_readable(graph_->context, graph_->tensors[tensor_index]);
  });
}

TfLiteStatus Subgraph::SetCustomAllocationForTensor(int tensor_index,
                                                    const TfLiteCustomAllocation& allocation,
                                                    int64_t flags) {
  return graph_->reporter.attempt([&] {
    const bool unfolds = twite::is_folded_output(*graph_, tensor_index);
    TWITE_TRY(graph_->custom_allocations.set(tensor_index, allocation, flags, unfolds));
    if (unfolds) graph_->is_ready = false;
    return twite::Status();
  });
}

bool Subgraph::HasDynamicTensors() const { return graph_->has_dynamic_tensors; }
bool Subgraph::IsFullyDelegated() const { return twite::is_fully_delegated(*graph_); }

const std::vector<int>& Subgraph::inputs() const { return graph_->inputs; }
const std::vector<int>& Subgraph::outputs() const { return graph_->outputs; }
const std::vector<int>& Subgraph::variables() const { return graph_->variables; }
const std::vector<int>& Subgraph::execution_plan() const { return graph_->plan; }
size_t Subgraph::tensors_size() const { return graph_->tensors.size(); }
size_t Subgraph::nodes_size() const { return graph_->nodes.size(); }

TfLiteTensor* Subgraph::tensor(int tensor_index) {
  return graph_->tensors.contains(tensor_index) ? &graph_->tensors[tensor_index] : nullptr;
}

const TfLiteTensor* Subgraph::tensor(int tensor_index) const {
  return graph_->tensors.contains(tensor_index) ? &graph_->tensors[tensor_index] : nullptr;
}

const std::pair<TfLiteNode, TfLiteRegistration>* Subgraph::node_and_registration(
    int node_index) const {
  return graph_->nodes.contains(node_index) ? &graph_->nodes[node_index] : nullptr;
}

TfLiteContext* Subgraph::context() { return &graph_->context; }
const TfLiteContext* Subgraph::context() const { return &graph_->context; }
ErrorReporter* Subgraph::error_reporter() const { return graph_->reporter.destination(); }
Profiler* Subgraph::GetProfiler() { return graph_->active_profiler(); }
const InterpreterOptions* Subgraph::GetOptions() const { return &graph_->environment.options; }
const Allocation* Subgraph::allocation() const { return graph_->environment.allocation; }

const std::string& Subgraph::GetName() const { return graph_->name; }

void Subgraph::SetName(const char* name) {
  graph_->reporter.attempt([&] { graph_->name = name ? name : ""; });
}

int Subgraph::GetSubgraphIndex() const { return graph_->index; }

std::vector<std::unique_ptr<Subgraph>>* Subgraph::GetSubgraphs() {
  return &graph_->environment.subgraphs;
}

bool Subgraph::IsDelegationSkippable() const { return graph_->delegation.skippable; }

TfLiteStatus Subgraph::MarkSubgraphAsDelegationSkippable(int subgraph_index) {
  return graph_->reporter.attempt([&] {
    TWITE_TRY(graph_->environment.check_graph_index(subgraph_index));
    TWITE_REQUIRE(subgraph_index != 0, "Delegates cannot be made to skip the primary subgraph.");
    graph_->environment.graph(subgraph_index).delegation.skippable = true;
    return twite::Status();
  });
}

}  // namespace tflite
