// The GPU delegate, which runs on OpenCL or OpenGL ES.
#pragma once

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/delegates/external/external_delegate_interface.h"
#include "tensorflow/lite/delegates/gpu/delegate_options.h"

#ifdef __cplusplus
extern "C" {
#endif

// Null options mean the defaults. Neither they nor the drivers are examined until the delegate is
// applied to a graph of which it takes a node. It must outlive the interpreters that use it.
TFL_CAPI_EXPORT TfLiteDelegate* TfLiteGpuDelegateV2Create(
    const TfLiteGpuDelegateOptionsV2* options);

// Accepts null.
TFL_CAPI_EXPORT void TfLiteGpuDelegateV2Delete(TfLiteDelegate* delegate);

#ifdef __cplusplus
}  // extern "C"
#endif
