#pragma once

#include "tensorflow/lite/profiling/buffered_profiler.h"

namespace tflite::profiling {

// It records in every build, with or without TFLITE_PROFILING_ENABLED.
using Profiler = BufferedProfiler;

}  // namespace tflite::profiling
