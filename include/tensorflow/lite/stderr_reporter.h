#pragma once

#include <cstdarg>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/core/api/error_reporter.h"

namespace tflite {

// Logs each message as an error, on a line of standard error.
struct TWITE_API StderrReporter : public ErrorReporter {
  using ErrorReporter::Report;
  int Report(const char* format, va_list args) override;
};

// A StderrReporter that everyone shares. It is never destroyed.
TWITE_API ErrorReporter* DefaultErrorReporter();

}  // namespace tflite
