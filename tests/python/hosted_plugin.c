// A plugin that links no runtime, and takes its C functions from whichever one loads it.

#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/delegates/external/external_delegate_interface.h"

static TfLiteStatus prepare(TfLiteContext* context, TfLiteDelegate* delegate) {
  (void)delegate;
  TfLiteIntArray* plan = TfLiteIntArrayCreate(1);
  if (plan == NULL) return kTfLiteError;
  TfLiteIntArrayFree(plan);
  return TfLiteOpaqueContextGetExecutionPlan((TfLiteOpaqueContext*)context, &plan);
}

TfLiteDelegate* tflite_plugin_create_delegate(const char* const* options_keys,
                                              const char* const* options_values, size_t num_options,
                                              void (*report_error)(const char*)) {
  (void)options_keys, (void)options_values, (void)num_options, (void)report_error;
  static TfLiteDelegate delegate = {.Prepare = prepare};
  return &delegate;
}

void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) { (void)delegate; }
