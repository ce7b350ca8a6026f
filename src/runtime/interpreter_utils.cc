#include "tensorflow/lite/delegates/interpreter_utils.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "runtime/delegation.h"
#include "runtime/graph.h"
#include "runtime/invocation.h"

namespace twite {
namespace {

bool has_delegates(const Environment& environment) {
  return std::any_of(environment.subgraphs.begin(), environment.subgraphs.end(),
                     [](const auto& each) { return !each->graph().delegation.applied.empty(); });
}

struct SavedInput {
  int tensor;
  std::string bytes;
};

// A delegate that fails may have overwritten them. A variant is an object, and stays where it is.
std::vector<SavedInput> save_inputs(const Graph& graph) {
  std::vector<SavedInput> saved;
  for_each_tensor(graph.inputs, [&](int index) {
    const TfLiteTensor& tensor = graph.tensors[index];
    if (tensor.data.raw && tensor.type != kTfLiteVariant &&
        tensor.allocation_type != kTfLiteMmapRo && tensor.allocation_type != kTfLiteNonCpu) {
      saved.push_back({index, std::string(tensor.data.raw, tensor.bytes)});
    }
  });
  return saved;
}

TfLiteStatus invoke_with_fallback(tflite::Interpreter& interpreter) {
  Environment& environment = interpreter.environment();
  Graph& graph = environment.graph(0);
  if (!has_delegates(environment)) return interpreter.Invoke();
  TF_LITE_ENSURE_STATUS(environment.reporter.check(check_can_run(graph)));
  const std::vector<SavedInput> inputs = save_inputs(graph);
  const TfLiteStatus status = interpreter.Invoke();
  if (status == kTfLiteOk || status == kTfLiteCancelled ||
      environment.cancellation.callback_says_stop()) {
    return status;
  }
  environment.reporter.fail("Invoke failed with delegates. Running again without them.");
  TF_LITE_ENSURE_STATUS(remove_all_delegates(environment));
  for (const SavedInput& input : inputs) {
    const TfLiteTensor& tensor = graph.tensors[input.tensor];
    std::memcpy(tensor.data.raw, input.bytes.data(), std::min(tensor.bytes, input.bytes.size()));
  }
  TF_LITE_ENSURE_STATUS(interpreter.Invoke());
  return kTfLiteDelegateError;
}

}  // namespace
}  // namespace twite

namespace tflite::delegates {

TfLiteStatus InterpreterUtils::InvokeWithCPUFallback(Interpreter* interpreter) {
  if (interpreter == nullptr) return kTfLiteError;
  return interpreter->environment().reporter.guard(
      [&] { return twite::invoke_with_fallback(*interpreter); });
}

}  // namespace tflite::delegates
