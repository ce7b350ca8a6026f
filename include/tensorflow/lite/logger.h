#pragma once

#include "tensorflow/lite/c/c_api_types.h"

namespace tflite {

enum LogSeverity {
  TFLITE_LOG_VERBOSE = 0,
  TFLITE_LOG_INFO = 1,
  TFLITE_LOG_WARNING = 2,
  TFLITE_LOG_ERROR = 3,
  TFLITE_LOG_SILENT = 4,
};

// The level, shared by the whole process, below which the TFLITE_LOG macros and the default error
// reporter write nothing. It starts as TFLITE_LOG_INFO.
class TWITE_API LoggerOptions {
 public:
  static LogSeverity GetMinimumLogSeverity();
  // Returns the level before the call.
  static LogSeverity SetMinimumLogSeverity(LogSeverity new_severity);
};

}  // namespace tflite
