#pragma once

#include <cstdint>

#include "tensorflow/lite/core/api/profiler.h"
#include "tensorflow/lite/profiling/telemetry/c/profiler.h"

namespace twite {

// Passes an interpreter's events to the callbacks of a C program.
class Telemetry final : public tflite::Profiler {
 public:
  // `callbacks` may be null only if this is never given to an interpreter.
  explicit Telemetry(TfLiteTelemetryProfilerStruct* callbacks) : callbacks_(callbacks) {}

  // Reports the outcome of one of the interpreter's calls, and returns it.
  TfLiteStatus report(const char* call, TfLiteStatus status) const;

  uint32_t BeginEvent(const char* tag, EventType type, int64_t node, int64_t subgraph) override;
  void EndEvent(uint32_t handle) override;
  void AddEvent(const char* tag, EventType type, uint64_t metric, int64_t node,
                int64_t subgraph) override;
  void AddEventWithData(const char* tag, EventType type, const void* data) override;

 private:
  TfLiteTelemetryProfilerStruct* callbacks_;
};

}  // namespace twite
