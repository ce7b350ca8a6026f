#pragma once

#include <vector>

#include "api/c/callback_reporter.h"
#include "api/c/callback_resolver.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/mutable_op_resolver.h"

struct TfLiteInterpreterOptions {
  int num_threads = -1;
  bool use_nnapi = false;
  bool delegate_fallback = false;
  bool cancellation = false;
  // A setter without a status ran out of memory. Such options make no interpreter.
  bool incomplete = false;
  twite::CallbackReporter reporter;
  TfLiteTelemetryProfilerStruct* telemetry = nullptr;
  std::vector<TfLiteDelegate*> delegates;
  tflite::MutableOpResolver registrations;
  std::vector<const TfLiteOperator*> operators;
  std::vector<twite::OperatorLookup> lookups;
};
