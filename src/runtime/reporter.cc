#include "runtime/reporter.h"

#include "tensorflow/lite/stderr_reporter.h"

namespace twite {

Reporter::Reporter(tflite::ErrorReporter* destination)
    : destination_(destination ? destination : tflite::DefaultErrorReporter()) {}

TfLiteStatus Reporter::report(const char* message) const {
  destination_->Report("%s", message);
  return kTfLiteError;
}

}  // namespace twite
