#include "runtime/environment.h"

#include "base/platform/file_mappings.h"
#include "runtime/buffer_handles.h"
#include "runtime/graph.h"
#include "tensorflow/lite/interpreter.h"

namespace twite {
namespace {

void publish_to(Graph& graph) {
  Environment& environment = graph.environment;
  graph.context.recommended_num_threads = environment.thread_count;
  graph.context.allow_fp32_relax_to_fp16 = environment.allows_fp16;
  graph.context.profiler =
      environment.profilers.target() ? static_cast<tflite::Profiler*>(&graph.profiler) : nullptr;
}

}  // namespace

Result<int> resolve_thread_count(int requested) {
  TWITE_REQUIRE(requested >= -1,
                "num_threads is {}, but must be at least 0, or -1 to let the runtime choose.",
                requested);
  return requested == 0 ? 1 : requested;
}

Environment::Environment(tflite::ErrorReporter* error_reporter) : reporter(error_reporter) {
  add_graph().tensors.reserve_more(tflite::Interpreter::kTensorsReservedCapacity);
}

Environment::~Environment() {
  for (int i = 0; i < graph_count(); ++i) graph(i).nodes.free_kernels();
  for (int i = 0; i < graph_count(); ++i) {
    for (int tensor = 0; tensor < graph(i).tensors.size(); ++tensor) {
      free_buffer_handle(graph(i).context, graph(i).tensors[tensor]);
    }
  }
}

Graph& Environment::add_graph() {
  subgraphs.push_back(std::make_unique<tflite::Subgraph>(*this, graph_count()));
  publish_to(subgraphs.back()->graph());
  return subgraphs.back()->graph();
}

Status Environment::check_graph_index(int index) const {
  TWITE_REQUIRE(index >= 0 && index < graph_count(),
                "Invalid subgraph index {}: the model has {} subgraphs.", index, graph_count());
  return {};
}

Status Environment::check_model_intact() const {
  return leased_model != nullptr ? check_mapping_intact(leased_model) : Status();
}

Status Environment::set_options(const tflite::InterpreterOptions& chosen) {
  TWITE_ASSIGN(limits, resolve_limits(chosen.GetLimits()));
  budget->limit = limits.memory_bytes;
  options = chosen;
  return {};
}

void Environment::publish_settings() {
  for (int i = 0; i < graph_count(); ++i) publish_to(graph(i));
}

}  // namespace twite
