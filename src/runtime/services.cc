#include "runtime/services.h"

#include "runtime/graph.h"
#include "runtime/operator.h"
#include "tensorflow/lite/builtin_ops.h"

namespace twite {

void* find_or_create_state(TfLiteContext* context, const StateType& type) {
  Environment& environment = Graph::of(context).environment;
  const std::lock_guard lock(environment.states_mutex);
  auto& state = environment.states.try_emplace(&type, nullptr, type.destroy).first->second;
  if (!state) state.reset(type.create());
  return state.get();
}

bool is_cancelled(TfLiteContext* context) {
  return Graph::of(context).environment.cancellation.should_stop();
}

bool preserves_all_tensors(TfLiteContext* context) {
  return Graph::of(context).environment.options.GetPreserveAllTensors();
}

tflite::Subgraph& subgraph_of(TfLiteContext* context) {
  return *static_cast<tflite::Subgraph*>(context->impl_);
}

Result<tflite::Subgraph*> callable_subgraph(TfLiteContext* context, int subgraph_index) {
  const Environment& environment = Graph::of(context).environment;
  TWITE_TRY(environment.check_graph_index(subgraph_index));
  TWITE_REQUIRE(!environment.graph(subgraph_index).is_busy, "subgraph {} calls itself",
                subgraph_index);
  return environment.subgraphs[subgraph_index].get();
}

bool is_ready(const tflite::Subgraph& subgraph) { return subgraph.graph().is_ready; }

bool defers_shapes(const tflite::Subgraph& subgraph) { return subgraph.graph().defers_shapes; }

const char* operator_name(const TfLiteRegistration& registration) {
  const int code = registration.builtin_code;
  const bool is_named = code == kTfLiteBuiltinCustom || code == kTfLiteBuiltinDelegate;
  return is_named && registration.custom_name ? registration.custom_name
                                              : builtin_operator_name(code);
}

TfLiteOperator* operator_of(TfLiteContext* context, const TfLiteRegistration& registration) {
  TfLiteOperator* op = registration.registration_external;
  if (op) return op;
  Environment& environment = Graph::of(context).environment;
  environment.reporter.attempt([&] { op = environment.operators.describe(registration); });
  return op;
}

}  // namespace twite
