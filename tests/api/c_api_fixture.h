// What the tests of the C API share: owned handles, two small models and a custom operator.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdarg>
#include <memory>
#include <string>
#include <vector>

#include "model/owned.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/c/c_api_opaque.h"

namespace twite::testing {

using Floats = std::vector<float>;
using OwnedModel = std::unique_ptr<TfLiteModel, FreeWith<TfLiteModelDelete>>;
using OwnedOptions =
    std::unique_ptr<TfLiteInterpreterOptions, FreeWith<TfLiteInterpreterOptionsDelete>>;
using OwnedInterpreter = std::unique_ptr<TfLiteInterpreter, FreeWith<TfLiteInterpreterDelete>>;
using OwnedOperator = std::unique_ptr<TfLiteOperator, FreeWith<TfLiteOperatorDelete>>;

// Appends the report and a newline to the std::string at `text`.
void collect_report(void* text, const char* format, va_list arguments);

// y = x + [10, 20] by ADD, with tensors x, the constant and y, of shape [-1, 2]. Its signature
// "add" has the input "x" and the output "y".
const std::string& add_model();
// y = Scale(x) on two floats, with the options "options". It has the metadata "author", a subgraph
// "spare" that nothing calls, and a variable as tensor 2.
const std::string& custom_model();

// Writes the node's first input, times `factor`, to its first output.
TfLiteStatus scale(TfLiteOpaqueContext* context, TfLiteOpaqueNode* node, float factor);

// An operator that multiplies by kFactor, in each of the two kernel APIs.
template <int kFactor>
OwnedOperator scale_operator() {
  OwnedOperator op(TfLiteOperatorCreate(kTfLiteBuiltinCustom, "Scale", 1, nullptr));
  TfLiteOperatorSetInvoke(op.get(), [](TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
    return scale(context, node, kFactor);
  });
  return op;
}

template <int kFactor, class Registration = TfLiteRegistration>
const Registration* scale_registration() {
  static const Registration registration = {.invoke = [](TfLiteContext* context, TfLiteNode* node) {
    return scale(reinterpret_cast<TfLiteOpaqueContext*>(context),
                 reinterpret_cast<TfLiteOpaqueNode*>(node), kFactor);
  }};
  return &registration;
}

class CApiFixture : public ::testing::Test {
 protected:
  CApiFixture();

  TfLiteInterpreterOptions* options() { return options_.get(); }
  TfLiteInterpreter* interpreter() { return interpreter_.get(); }
  TfLiteTensor* input() { return TfLiteInterpreterGetInputTensor(interpreter(), 0); }

  // Whether an interpreter could be made. The model's handle is deleted at once.
  bool create(const std::string& model,
              decltype(TfLiteInterpreterCreate)* make = TfLiteInterpreterCreate);
  // Allocates, sets the input to [1, 2] and invokes.
  TfLiteStatus invoke();
  Floats output();
  // The output after `invoke`, or nothing if that fails.
  Floats run();
  // Whether the first node runs inside a delegate.
  bool is_delegated();

  std::string reports_;
  OwnedOptions options_;
  OwnedInterpreter interpreter_;
};

}  // namespace twite::testing
