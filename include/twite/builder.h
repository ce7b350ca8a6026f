// Builds interpreters that share ownership of their model and delegates, and says what happens
// when a delegate declines a model:
//
//   twite::Builder builder(model, std::make_shared<tflite::ops::builtin::BuiltinOpResolver>());
//   builder.add_delegate(gpu, twite::OnDecline::kFallback);
//   twite::BuildResult built = builder.build();
//   if (built.fell_back) std::puts("running without the GPU");
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/core/api/op_resolver.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/interpreter_options.h"
#include "tensorflow/lite/model_builder.h"

namespace twite {

// A delegate declines, with kTfLiteApplicationError, when it does not suit the graph: for instance
// it needs static shapes and the model has a dynamic one. No other failure is ever retried.
enum class OnDecline : uint8_t {
  kError,     // The build fails.
  kFallback,  // Build once more, without any of the delegates that have this policy.
};

struct BuildResult {
  TfLiteStatus status = kTfLiteError;
  std::unique_ptr<tflite::Interpreter> interpreter;  // Null unless the status is kTfLiteOk.
  bool fell_back = false;                            // Whether it is the second build's.
};

// Each interpreter keeps the model and its delegates alive, so it may outlive the builder and the
// caller's references. Failures go to the model's error reporter.
class TFL_CAPI_EXPORT Builder {
 public:
  Builder(std::shared_ptr<const tflite::FlatBufferModel> model,
          std::shared_ptr<const tflite::OpResolver> resolver,
          const tflite::InterpreterOptions& options = {});

  // -1, the default, lets the runtime choose. 0 means 1, and anything below -1 is an error.
  TfLiteStatus set_num_threads(int num_threads);

  // Delegates apply in the order added, to every interpreter built from then on, and before the
  // resolver's default ones. Null is an error.
  TfLiteStatus add_delegate(std::shared_ptr<TfLiteDelegate> delegate,
                            OnDecline policy = OnDecline::kError);
  TfLiteStatus add_delegate(const std::shared_ptr<TfLiteOpaqueDelegateStruct>& delegate,
                            OnDecline policy = OnDecline::kError) {
    return add_delegate(std::reinterpret_pointer_cast<TfLiteDelegate>(delegate), policy);
  }

  // The interpreter's tensors are not yet allocated.
  BuildResult build() const;

 private:
  struct AddedDelegate {
    std::shared_ptr<TfLiteDelegate> delegate;
    OnDecline policy;
  };

  TfLiteStatus build_into(BuildResult& result) const;
  tflite::ErrorReporter* error_reporter() const;

  std::shared_ptr<const tflite::FlatBufferModel> model_;
  std::shared_ptr<const tflite::OpResolver> resolver_;
  tflite::InterpreterOptions options_;
  int num_threads_ = -1;
  std::vector<AddedDelegate> delegates_;
};

}  // namespace twite
