// The functions of a TfLiteInterpreter that exists.

#include "api/c/boundary.h"
#include "api/c/handles.h"
#include "tensorflow/lite/delegates/interpreter_utils.h"

using twite::element_or;
using twite::status_of;

// Running

TfLiteStatus TfLiteInterpreterResizeInputTensor(TfLiteInterpreter* interpreter, int32_t input_index,
                                                const int* input_dims, int32_t input_dims_size) {
  return status_of(interpreter, [&] {
    const int index = TfLiteInterpreterGetInputTensorIndex(interpreter, input_index);
    if (index < 0) {
      TF_LITE_REPORT_ERROR(&interpreter->reporter, "The model has no input %d.", input_index);
      return kTfLiteError;
    }
    if (!twite::is_array(input_dims, input_dims_size)) return kTfLiteError;
    return interpreter->impl->ResizeInputTensor(index, {input_dims, input_dims + input_dims_size});
  });
}

TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter* interpreter) {
  return status_of(interpreter, [&] { return interpreter->impl->AllocateTensors(); });
}

TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter* interpreter) {
  return status_of(interpreter, [&] {
    using tflite::delegates::InterpreterUtils;
    tflite::Interpreter* impl = interpreter->impl.get();
    return interpreter->telemetry.report(
        "Invoke", interpreter->delegate_fallback ? InterpreterUtils::InvokeWithCPUFallback(impl)
                                                 : impl->Invoke());
  });
}

TfLiteStatus TfLiteInterpreterCancel(const TfLiteInterpreter* interpreter) {
  return status_of(interpreter, [&] { return interpreter->impl->Cancel(); });
}

TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter* interpreter) {
  return status_of(interpreter, [&] { return interpreter->impl->ResetVariableTensors(); });
}

// Tensors

TfLiteTensor* TfLiteInterpreterGetTensor(const TfLiteInterpreter* interpreter, int index) {
  return interpreter ? interpreter->impl->tensor(index) : nullptr;
}

int32_t TfLiteInterpreterGetInputTensorCount(const TfLiteInterpreter* interpreter) {
  return interpreter ? interpreter->impl->inputs().size() : 0;
}

const int* TfLiteInterpreterInputTensorIndices(const TfLiteInterpreter* interpreter) {
  return interpreter ? interpreter->impl->inputs().data() : nullptr;
}

int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter* interpreter,
                                             int32_t input_index) {
  return interpreter ? element_or(interpreter->impl->inputs(), input_index, -1) : -1;
}

TfLiteTensor* TfLiteInterpreterGetInputTensor(const TfLiteInterpreter* interpreter,
                                              int32_t input_index) {
  return TfLiteInterpreterGetTensor(interpreter,
                                    TfLiteInterpreterGetInputTensorIndex(interpreter, input_index));
}

int32_t TfLiteInterpreterGetOutputTensorCount(const TfLiteInterpreter* interpreter) {
  return interpreter ? interpreter->impl->outputs().size() : 0;
}

const int* TfLiteInterpreterOutputTensorIndices(const TfLiteInterpreter* interpreter) {
  return interpreter ? interpreter->impl->outputs().data() : nullptr;
}

int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter* interpreter,
                                              int32_t output_index) {
  return interpreter ? element_or(interpreter->impl->outputs(), output_index, -1) : -1;
}

const TfLiteTensor* TfLiteInterpreterGetOutputTensor(const TfLiteInterpreter* interpreter,
                                                     int32_t output_index) {
  return TfLiteInterpreterGetTensor(
      interpreter, TfLiteInterpreterGetOutputTensorIndex(interpreter, output_index));
}

int32_t TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter* interpreter) {
  return interpreter ? interpreter->impl->variables().size() : 0;
}

TfLiteTensor* TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter* interpreter,
                                                 int32_t variable_index) {
  if (interpreter == nullptr) return nullptr;
  return interpreter->impl->tensor(element_or(interpreter->impl->variables(), variable_index, -1));
}

TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(TfLiteInterpreter* interpreter,
                                                           int tensor_index,
                                                           const TfLiteCustomAllocation* allocation,
                                                           int64_t flags) {
  if (allocation == nullptr) return kTfLiteError;
  return status_of(interpreter, [&] {
    return interpreter->impl->SetCustomAllocationForTensor(tensor_index, *allocation, flags);
  });
}

// Delegates

TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(const TfLiteInterpreter* interpreter,
                                                      TfLiteDelegate* delegate) {
  return status_of(interpreter, [&] {
    return interpreter->telemetry.report("ModifyGraphWithDelegate",
                                         interpreter->impl->ModifyGraphWithDelegate(delegate));
  });
}

TfLiteStatus TfLiteInterpreterSetBufferHandle(TfLiteInterpreter* interpreter, TfLiteTensor* tensor,
                                              TfLiteBufferHandle buffer_handle,
                                              TfLiteOpaqueDelegate* delegate) {
  if (tensor == nullptr) return kTfLiteError;
  return status_of(interpreter, [&] {
    return interpreter->impl->SetBufferHandle(tensor, buffer_handle, delegate);
  });
}

TfLiteStatus TfLiteInterpreterGetBufferHandle(TfLiteInterpreter* interpreter, int tensor_index,
                                              TfLiteBufferHandle* buffer_handle,
                                              TfLiteOpaqueDelegate** delegate) {
  if (buffer_handle == nullptr || delegate == nullptr) return kTfLiteError;
  return status_of(interpreter, [&] {
    return interpreter->impl->GetBufferHandle(tensor_index, buffer_handle, delegate);
  });
}

void TfLiteSetAllowBufferHandleOutput(const TfLiteInterpreter* interpreter,
                                      bool allow_buffer_handle_output) {
  if (interpreter) interpreter->impl->SetAllowBufferHandleOutput(allow_buffer_handle_output);
}

TfLiteStatus TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter* interpreter,
                                                         int tensor_index) {
  return status_of(interpreter,
                   [&] { return interpreter->impl->EnsureTensorDataIsReadable(tensor_index); });
}
