// A delegate library that uses only the opaque API, and describes itself in one data symbol.
#pragma once

#include "tensorflow/lite/acceleration/configuration/c/delegate_plugin.h"

#define TFL_STABLE_DELEGATE_ABI_VERSION "1.0.0"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TfLiteStableDelegate {
  const char* delegate_abi_version;  // TFL_STABLE_DELEGATE_ABI_VERSION.
  const char* delegate_name;
  const char* delegate_version;
  const TfLiteOpaqueDelegatePlugin* delegate_plugin;
} TfLiteStableDelegate;

// The library defines it, and an application finds it with `dlsym`.
extern TFL_CAPI_EXPORT const TfLiteStableDelegate TFL_TheStableDelegate;

#ifdef __cplusplus
}  // extern "C"
#endif
