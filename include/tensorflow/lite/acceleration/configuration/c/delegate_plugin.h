// A delegate factory that is configured by a TFLiteSettings FlatBuffer.
#pragma once

#include "tensorflow/lite/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef TfLiteDelegate* TfLiteDelegatePluginCreateFunc(const void* tflite_settings);
typedef void TfLiteDelegatePluginDestroyFunc(TfLiteDelegate* delegate);
// The delegate's own code for its last failure, or zero.
typedef int TfLiteDelegatePluginGetDelegateErrnoFunc(TfLiteDelegate* delegate);

typedef struct TfLiteDelegatePlugin {
  TfLiteDelegatePluginCreateFunc* create;
  TfLiteDelegatePluginDestroyFunc* destroy;
  TfLiteDelegatePluginGetDelegateErrnoFunc* get_delegate_errno;
} TfLiteDelegatePlugin;

// The same for TfLiteOpaqueDelegate, which c_api_types.h may make a type of its own.
typedef TfLiteOpaqueDelegate* TfLiteOpaqueDelegatePluginCreateFunc(const void* tflite_settings);
typedef void TfLiteOpaqueDelegatePluginDestroyFunc(TfLiteOpaqueDelegate* delegate);
typedef int TfLiteOpaqueDelegatePluginGetDelegateErrnoFunc(TfLiteOpaqueDelegate* delegate);

#if (defined(TFLITE_USE_OPAQUE_DELEGATE) && TFLITE_USE_OPAQUE_DELEGATE) || \
    (defined(TFLITE_WITH_STABLE_ABI) && TFLITE_WITH_STABLE_ABI)
typedef struct TfLiteOpaqueDelegatePlugin {
  TfLiteOpaqueDelegatePluginCreateFunc* create;
  TfLiteOpaqueDelegatePluginDestroyFunc* destroy;
  TfLiteOpaqueDelegatePluginGetDelegateErrnoFunc* get_delegate_errno;
} TfLiteOpaqueDelegatePlugin;
#else
typedef TfLiteDelegatePlugin TfLiteOpaqueDelegatePlugin;
#endif

#ifdef __cplusplus
}  // extern "C"
#endif
