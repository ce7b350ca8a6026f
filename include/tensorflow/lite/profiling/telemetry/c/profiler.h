// Callbacks through which a C program watches an interpreter. Any of them may be null.
#pragma once

#include <stdint.h>

#include "tensorflow/lite/profiling/telemetry/c/telemetry_setting.h"

#ifdef __cplusplus
extern "C" {
#endif

// A `status` holds its source in the upper 32 bits (1 is the interpreter) and a TfLiteStatus in the
// lower ones.
typedef struct TfLiteTelemetryProfilerStruct {
  // For the profiler's own use.
  void* data;

  // The outcome of a call, such as "Invoke".
  void (*ReportTelemetryEvent)(struct TfLiteTelemetryProfilerStruct* profiler,
                               const char* event_name, uint64_t status);
  // The outcome for one node, where a delegate reports it.
  void (*ReportTelemetryOpEvent)(struct TfLiteTelemetryProfilerStruct* profiler,
                                 const char* event_name, int64_t op_idx, int64_t subgraph_idx,
                                 uint64_t status);
  // `settings` is valid during the call only.
  void (*ReportSettings)(struct TfLiteTelemetryProfilerStruct* profiler, const char* setting_name,
                         const TfLiteTelemetrySettings* settings);

  // An operator starts. The result is passed back when it ends.
  uint32_t (*ReportBeginOpInvokeEvent)(struct TfLiteTelemetryProfilerStruct* profiler,
                                       const char* op_name, int64_t op_idx, int64_t subgraph_idx);
  void (*ReportEndOpInvokeEvent)(struct TfLiteTelemetryProfilerStruct* profiler,
                                 uint32_t event_handle);
  // An operator that a delegate timed itself, in microseconds.
  void (*ReportOpInvokeEvent)(struct TfLiteTelemetryProfilerStruct* profiler, const char* op_name,
                              uint64_t elapsed_time, int64_t op_idx, int64_t subgraph_idx);
} TfLiteTelemetryProfilerStruct;

#ifdef __cplusplus
}  // extern "C"
#endif
