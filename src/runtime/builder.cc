#include "twite/builder.h"

#include "base/log.h"
#include "runtime/environment.h"
#include "tensorflow/lite/interpreter_builder.h"

namespace twite {

Builder::Builder(std::shared_ptr<const tflite::FlatBufferModel> model,
                 std::shared_ptr<const tflite::OpResolver> resolver,
                 const tflite::InterpreterOptions& options)
    : model_(std::move(model)), resolver_(std::move(resolver)), options_(options) {}

TfLiteStatus Builder::set_num_threads(int num_threads) {
  return Reporter(error_reporter()).attempt([&] {
    TWITE_ASSIGN(num_threads_, resolve_thread_count(num_threads));
    return Status();
  });
}

TfLiteStatus Builder::add_delegate(std::shared_ptr<TfLiteDelegate> delegate, OnDecline policy) {
  return Reporter(error_reporter()).attempt([&] {
    TWITE_REQUIRE(delegate != nullptr, "A null delegate cannot be added.");
    delegates_.push_back({std::move(delegate), policy});
    return Status();
  });
}

BuildResult Builder::build() const {
  const Reporter reporter(error_reporter());
  BuildResult result;
  result.status = reporter.guard([&] {
    if (!model_ || !resolver_) return reporter.fail("The builder needs a model and a resolver.");
    return build_into(result);
  });
  if (result.status != kTfLiteOk) return {result.status};
  return result;
}

// A delegate that declines one subgraph may have taken others, so a fallback starts from nothing.
TfLiteStatus Builder::build_into(BuildResult& result) const {
  tflite::InterpreterBuilder builder(*model_, *resolver_, &options_);
  TF_LITE_ENSURE_STATUS(builder(&result.interpreter, num_threads_));
  Environment& environment = result.interpreter->environment();
  environment.shared_model = model_;
  for (const AddedDelegate& added : delegates_) {
    const bool is_optional = added.policy == OnDecline::kFallback;
    if (is_optional && result.fell_back) continue;
    environment.owned_delegates.push_back(added.delegate);
    const TfLiteStatus status = result.interpreter->ModifyGraphWithDelegate(added.delegate.get());
    if (is_optional && status == kTfLiteApplicationError) {
      log_info("a delegate declined the model; building again without the optional ones");
      result.fell_back = true;
      return build_into(result);
    }
    TF_LITE_ENSURE_STATUS(status);
  }
  return kTfLiteOk;
}

tflite::ErrorReporter* Builder::error_reporter() const {
  return model_ ? model_->error_reporter() : nullptr;
}

}  // namespace twite
