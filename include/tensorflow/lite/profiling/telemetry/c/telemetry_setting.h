// The settings that a delegate may report to a telemetry profiler.
#pragma once

#include <stdint.h>

typedef struct TfLiteTelemetrySettings {
  // Who reports them, which decides what `data` points to.
  uint32_t source;
  const void* data;
} TfLiteTelemetrySettings;
