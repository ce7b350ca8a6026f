// The functions of common.h that make delegates and kernels.
#include <cstdint>
#include <new>

#include "tensorflow/lite/c/common.h"

TfLiteDelegate TfLiteDelegateCreate() { return {}; }

// The delegate and the builder are allocated apart, as the copies of these functions that plugins
// carry expect.
TfLiteOpaqueDelegate* TfLiteOpaqueDelegateCreate(
    const TfLiteOpaqueDelegateBuilder* opaque_delegate_builder) {
  if (opaque_delegate_builder == nullptr) return nullptr;
  auto* builder = new (std::nothrow) TfLiteOpaqueDelegateBuilder(*opaque_delegate_builder);
  if (builder == nullptr) return nullptr;
  auto* delegate = new (std::nothrow) TfLiteDelegate{.opaque_delegate_builder = builder};
  if (delegate == nullptr) delete builder;
  return delegate;
}

void TfLiteOpaqueDelegateDelete(TfLiteOpaqueDelegate* delegate) {
  if (delegate == nullptr) return;
  delete delegate->opaque_delegate_builder;
  delete delegate;
}

void* TfLiteOpaqueDelegateGetData(const TfLiteOpaqueDelegate* delegate) {
  if (delegate == nullptr) return nullptr;
  const TfLiteOpaqueDelegateBuilder* builder = delegate->opaque_delegate_builder;
  return builder != nullptr ? builder->data : delegate->data_;
}

void* TfLiteKernelInitFailed() {
  return reinterpret_cast<void*>(UINTPTR_MAX);  // NOLINT(performance-no-int-to-ptr)
}
