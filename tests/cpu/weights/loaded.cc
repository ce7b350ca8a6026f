#include "cpu/weights/loaded.h"

#include <stdexcept>

#include "cpu/harness/running.h"
#include "tensorflow/lite/interpreter_builder.h"
#include "tensorflow/lite/kernels/register.h"

namespace twite::testing {

Loaded::Loaded(std::unique_ptr<tflite::FlatBufferModel> model,
               const lower::CpuDelegate::Options& options)
    : model_(std::move(model)), delegate_(options) {
  const tflite::ops::builtin::BuiltinOpResolverWithoutDefaultDelegates resolver;
  if (!model_ || tflite::InterpreterBuilder(*model_, resolver)(&interpreter_) != kTfLiteOk ||
      interpreter_->ModifyGraphWithDelegate(&delegate_) != kTfLiteOk)
    throw std::runtime_error("could not build the interpreter");
}

Loaded::Loaded(const std::string& model, const lower::CpuDelegate::Options& options)
    : Loaded(tflite::FlatBufferModel::BuildFromBuffer(model.data(), model.size()), options) {}

std::vector<Array> Loaded::run(const std::vector<Array>& inputs) {
  return run_interpreter(*interpreter_, inputs);
}

cpu::WeightObserver WeightWatcher::observer() {
  return [this](const cpu::WeightRequest& request) {
    const cpu::PackedWeights& weights = *request.weights;
    const std::lock_guard lock(mutex_);
    seen.push_back(
        {weights.form, request.filter->type, weights.panels(), weights.bytes, request.key});
  };
}

std::vector<const std::byte*> WeightWatcher::addresses() const {
  std::vector<const std::byte*> all;
  all.reserve(seen.size());
  for (const Seen& weights : seen) all.push_back(weights.address);
  return all;
}

::testing::AssertionResult runs_right(Loaded& loaded, const std::string& model,
                                      const std::vector<Array>& inputs) {
  return agree(loaded.run(inputs), Runner(model, {Engine::Kind::kPlain}).run(inputs), kWinograd);
}

}  // namespace twite::testing
