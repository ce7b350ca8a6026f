#pragma once

#include <cstdarg>

#include "tensorflow/lite/c/c_api_types.h"

namespace tflite {

// Receives the messages that explain a failure. A subclass implements the `va_list` form.
class TFL_CAPI_EXPORT ErrorReporter {
 public:
  virtual ~ErrorReporter() = default;

  // Formats as `vprintf` does. The runtime ignores the result.
  virtual int Report(const char* format, va_list args) = 0;
  TWITE_API int Report(const char* format, ...);
  // The same with an unused first argument, so that a reporter can stand for a TfLiteContext in
  // the TF_LITE_ENSURE macros.
  TWITE_API int ReportError(void* unused, const char* format, ...);
};

}  // namespace tflite

// The cast reaches the variadic form even where a subclass's override hides it.
#define TF_LITE_REPORT_ERROR(reporter, ...)                               \
  do {                                                                    \
    static_cast<::tflite::ErrorReporter*>(reporter)->Report(__VA_ARGS__); \
  } while (false)
