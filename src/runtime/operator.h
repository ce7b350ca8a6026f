// The struct behind the opaque kernel API, and its bridge to TfLiteRegistration.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorflow/lite/c/common.h"

// It is made with `new`. A `_with_data` callback wins over its twin, and receives `user_data`.
struct TfLiteOperator {
  int32_t builtin_code = 0;
  const char* custom_name = nullptr;
  int version = 1;
  void* user_data = nullptr;

  void* (*init)(TfLiteOpaqueContext*, const char*, size_t) = nullptr;
  void (*free)(TfLiteOpaqueContext*, void*) = nullptr;
  TfLiteStatus (*prepare)(TfLiteOpaqueContext*, TfLiteOpaqueNode*) = nullptr;
  TfLiteStatus (*invoke)(TfLiteOpaqueContext*, TfLiteOpaqueNode*) = nullptr;
  TfLiteAsyncKernel* (*async_kernel)(TfLiteOpaqueContext*, TfLiteOpaqueNode*) = nullptr;

  void* (*init_with_data)(void*, TfLiteOpaqueContext*, const char*, size_t) = nullptr;
  void (*free_with_data)(void*, TfLiteOpaqueContext*, void*) = nullptr;
  TfLiteStatus (*prepare_with_data)(void*, TfLiteOpaqueContext*, TfLiteOpaqueNode*) = nullptr;
  TfLiteStatus (*invoke_with_data)(void*, TfLiteOpaqueContext*, TfLiteOpaqueNode*) = nullptr;
  TfLiteAsyncKernel* (*async_kernel_with_data)(void*, TfLiteOpaqueContext*,
                                               TfLiteOpaqueNode*) = nullptr;

  uint64_t inplace_operator = 0;
};

namespace twite {

// A registration that runs `op`, which it borrows. An opaque delegate that passes the result to
// ReplaceNodeSubsetsWithDelegateKernels hands `op` over to the runtime.
TfLiteRegistration registration_of(const TfLiteOperator* op);

// The registration's own operator, or one that describes it and that the interpreter owns. Null
// if there is no memory for that.
TfLiteOperator* operator_of(TfLiteContext* context, const TfLiteRegistration& registration);

}  // namespace twite
