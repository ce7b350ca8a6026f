// Makes interpreters from a model and a resolver.
#pragma once

#include <memory>
#include <vector>

#include "tensorflow/lite/allocation.h"
#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/core/api/op_resolver.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/interpreter_options.h"
#include "tensorflow/lite/model_builder.h"
#include "tensorflow/lite/mutable_op_resolver.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace tflite {
namespace impl {

// The resolver must outlive the builder. The model, its error reporter and the delegates must
// outlive the interpreters too. The options are copied.
class TWITE_API InterpreterBuilder {
 public:
  InterpreterBuilder(const FlatBufferModel& model, const OpResolver& op_resolver,
                     const InterpreterOptions* options = nullptr);
  // `allocation` holds the model's bytes, and is needed if some lie outside the FlatBuffer.
  InterpreterBuilder(const Model* model, const OpResolver& op_resolver,
                     ErrorReporter* error_reporter = DefaultErrorReporter(),
                     const InterpreterOptions* options = nullptr,
                     const Allocation* allocation = nullptr);
  InterpreterBuilder(const InterpreterBuilder&) = delete;
  InterpreterBuilder& operator=(const InterpreterBuilder&) = delete;

  // Builds one more interpreter and applies the added delegates to it. On any status but
  // kTfLiteOk, `*interpreter` is null.
  TfLiteStatus operator()(std::unique_ptr<Interpreter>* interpreter);
  // Calls SetNumThreads first.
  TfLiteStatus operator()(std::unique_ptr<Interpreter>* interpreter, int num_threads);

  // -1, the default, lets the runtime choose. 0 means 1, and anything below -1 is an error.
  TfLiteStatus SetNumThreads(int num_threads);

  // Delegates apply in the order added, before the resolver's default ones.
  void AddDelegate(TfLiteDelegate* delegate);
  void AddDelegate(TfLiteOpaqueDelegateStruct* delegate) {
    AddDelegate(reinterpret_cast<TfLiteDelegate*>(delegate));
  }

 private:
  TfLiteStatus build(std::unique_ptr<Interpreter>& result);

  const Model* model_;
  const OpResolver& op_resolver_;
  ErrorReporter* error_reporter_;
  InterpreterOptions options_;
  const Allocation* allocation_;
  int num_threads_ = -1;
  std::vector<TfLiteDelegate*> delegates_;
};

}  // namespace impl

using InterpreterBuilder = impl::InterpreterBuilder;

}  // namespace tflite
