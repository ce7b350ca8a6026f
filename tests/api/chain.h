#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/model_builder.h"
#include "support/recording_reporter.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"

namespace twite::testing {

// An interpreter without default delegates, with all that it borrows.
class Built {
 public:
  explicit Built(const ModelBuilder& builder)
      : bytes_(builder.bytes()),
        model_(tflite::FlatBufferModel::BuildFromBuffer(bytes_.data(), bytes_.size(), &reporter)) {
    const tflite::ops::builtin::BuiltinOpResolverWithoutDefaultDelegates resolver;
    if (tflite::InterpreterBuilder(*model_, resolver)(&interpreter_) != kTfLiteOk) {
      throw std::runtime_error(reporter.take());
    }
  }

  tflite::Interpreter* operator->() { return interpreter_.get(); }
  tflite::Interpreter* get() { return interpreter_.get(); }
  TfLiteContext* context() { return interpreter_->primary_subgraph().context(); }

  // For a model from one float to one float.
  float run(float input) {
    if (interpreter_->AllocateTensors() != kTfLiteOk) throw std::runtime_error(reporter.take());
    *interpreter_->typed_input_tensor<float>(0) = input;
    if (interpreter_->Invoke() != kTfLiteOk) throw std::runtime_error(reporter.take());
    return *interpreter_->typed_output_tensor<float>(0);
  }

  RecordingReporter reporter;

 private:
  std::string bytes_;
  std::unique_ptr<tflite::FlatBufferModel> model_;
  std::unique_ptr<tflite::Interpreter> interpreter_;
};

// One float goes through an operator for each letter: 'n' is NEG and 'a' is ABS.
inline ModelBuilder chain(std::string_view letters) {
  ModelBuilder builder;
  int last = builder.input(kTfLiteFloat32, {1}, "x");
  for (const char letter : letters) {
    const int next = builder.tensor(kTfLiteFloat32, {1});
    builder.op(letter == 'n' ? tflite::BuiltinOperator_NEG : tflite::BuiltinOperator_ABS, {last},
               {next});
    last = next;
  }
  builder.subgraph().outputs = {last};
  return builder;
}

}  // namespace twite::testing
