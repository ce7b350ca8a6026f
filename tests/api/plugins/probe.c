// A delegate plugin that claims nothing and counts the calls that reach it with its own pointer.
// Its one option is kind=classic or kind=opaque.
#include <string.h>

#include "tensorflow/lite/acceleration/configuration/c/stable_delegate.h"
#include "tensorflow/lite/delegates/external/external_delegate_interface.h"

TFL_EXTERNAL_DELEGATE_EXPORT int probe_prepares;
TFL_EXTERNAL_DELEGATE_EXPORT int probe_frees;
TFL_EXTERNAL_DELEGATE_EXPORT int probe_destroys;

static TfLiteDelegate probe;

static TfLiteStatus prepare(TfLiteContext* context, TfLiteDelegate* delegate) {
  probe_prepares += context != NULL && delegate == &probe;
  return kTfLiteOk;
}

static void free_handle(TfLiteContext* context, TfLiteDelegate* delegate,
                        TfLiteBufferHandle* handle) {
  probe_frees += context != NULL && delegate == &probe && handle != NULL;
}

static TfLiteStatus prepare_opaque(TfLiteOpaqueContext* context, TfLiteDelegate* delegate,
                                   void* data) {
  return data == &probe ? prepare((TfLiteContext*)context, delegate) : kTfLiteError;
}

static void free_handle_opaque(TfLiteOpaqueContext* context, TfLiteDelegate* delegate, void* data,
                               TfLiteBufferHandle* handle) {
  if (data == &probe) free_handle((TfLiteContext*)context, delegate, handle);
}

static TfLiteDelegate* create_classic(void) {
  probe = (TfLiteDelegate){.Prepare = prepare,
                           .FreeBufferHandle = free_handle,
                           .flags = kTfLiteDelegateFlagsAllowDynamicTensors};
  return &probe;
}

static TfLiteDelegate* create_opaque(const void* settings) {
  static TfLiteOpaqueDelegateBuilder builder = {.data = &probe,
                                                .Prepare = prepare_opaque,
                                                .FreeBufferHandle = free_handle_opaque,
                                                .flags = kTfLiteDelegateFlagsAllowDynamicTensors};
  (void)settings;
  probe = (TfLiteDelegate){.opaque_delegate_builder = &builder};
  return &probe;
}

static void destroy(TfLiteDelegate* delegate) { probe_destroys += delegate == &probe; }

TfLiteDelegate* tflite_plugin_create_delegate(const char* const* options_keys,
                                              const char* const* options_values, size_t num_options,
                                              void (*report_error)(const char*)) {
  if (num_options == 1 && strcmp(options_keys[0], "kind") == 0) {
    return strcmp(options_values[0], "opaque") == 0 ? create_opaque(NULL) : create_classic();
  }
  if (report_error != NULL) report_error("the probe needs its kind, 100%s");
  return NULL;
}

#ifndef PROBE_WITHOUT_DESTROY
void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) { destroy(delegate); }
#endif

static const TfLiteOpaqueDelegatePlugin kFactory = {.create = create_opaque, .destroy = destroy};
const TfLiteStableDelegate TFL_TheStableDelegate = {TFL_STABLE_DELEGATE_ABI_VERSION, "probe",
                                                    "1.0.0", &kFactory};
