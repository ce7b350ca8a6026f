// Signatures and their runners.

#include "api/c/boundary.h"
#include "api/c/handles.h"
#include "base/guard.h"
#include "runtime/environment.h"

using twite::element_or;
using twite::guarded;
using twite::status_of;

int32_t TfLiteInterpreterGetSignatureCount(const TfLiteInterpreter* interpreter) {
  return interpreter ? interpreter->impl->environment().signatures.all().size() : 0;
}

const char* TfLiteInterpreterGetSignatureKey(const TfLiteInterpreter* interpreter,
                                             int32_t signature_index) {
  if (signature_index < 0 || signature_index >= TfLiteInterpreterGetSignatureCount(interpreter)) {
    return nullptr;
  }
  return interpreter->impl->environment().signatures.all()[signature_index].key.c_str();
}

TfLiteSignatureRunner* TfLiteInterpreterGetSignatureRunner(const TfLiteInterpreter* interpreter,
                                                           const char* signature_key) {
  if (interpreter == nullptr) return nullptr;
  const auto create = [&] {
    tflite::SignatureRunner* runner = interpreter->impl->GetSignatureRunner(signature_key);
    return runner ? new TfLiteSignatureRunner{interpreter, runner} : nullptr;
  };
  return guarded(create).value_or(nullptr);
}

void TfLiteSignatureRunnerDelete(TfLiteSignatureRunner* runner) { delete runner; }

size_t TfLiteSignatureRunnerGetInputCount(const TfLiteSignatureRunner* runner) {
  return runner ? runner->impl->input_size() : 0;
}

const char* TfLiteSignatureRunnerGetInputName(const TfLiteSignatureRunner* runner,
                                              int32_t input_index) {
  if (runner == nullptr) return nullptr;
  return element_or<const char*>(runner->impl->input_names(), input_index, nullptr);
}

TfLiteTensor* TfLiteSignatureRunnerGetInputTensor(TfLiteSignatureRunner* runner,
                                                  const char* input_name) {
  if (runner == nullptr || input_name == nullptr) return nullptr;
  return guarded([&] { return runner->impl->input_tensor(input_name); }).value_or(nullptr);
}

size_t TfLiteSignatureRunnerGetOutputCount(const TfLiteSignatureRunner* runner) {
  return runner ? runner->impl->output_size() : 0;
}

const char* TfLiteSignatureRunnerGetOutputName(const TfLiteSignatureRunner* runner,
                                               int32_t output_index) {
  if (runner == nullptr) return nullptr;
  return element_or<const char*>(runner->impl->output_names(), output_index, nullptr);
}

const TfLiteTensor* TfLiteSignatureRunnerGetOutputTensor(const TfLiteSignatureRunner* runner,
                                                         const char* output_name) {
  if (runner == nullptr || output_name == nullptr) return nullptr;
  return guarded([&] { return runner->impl->output_tensor(output_name); }).value_or(nullptr);
}

TfLiteStatus TfLiteSignatureRunnerResizeInputTensor(TfLiteSignatureRunner* runner,
                                                    const char* input_name, const int* input_dims,
                                                    int32_t input_dims_size) {
  if (input_name == nullptr || !twite::is_array(input_dims, input_dims_size)) return kTfLiteError;
  return status_of(runner, [&] {
    return runner->impl->ResizeInputTensorStrict(input_name,
                                                 {input_dims, input_dims + input_dims_size});
  });
}

TfLiteStatus TfLiteSignatureRunnerAllocateTensors(TfLiteSignatureRunner* runner) {
  return status_of(runner, [&] { return runner->impl->AllocateTensors(); });
}

TfLiteStatus TfLiteSignatureRunnerInvoke(TfLiteSignatureRunner* runner) {
  return status_of(runner, [&] {
    return runner->interpreter->telemetry.report("Invoke", runner->impl->Invoke());
  });
}

TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner* runner) {
  return status_of(runner, [&] { return runner->impl->Cancel(); });
}
