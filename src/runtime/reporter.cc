#include "runtime/reporter.h"

#include <new>

#include "tensorflow/lite/stderr_reporter.h"

namespace twite {

Reporter::Reporter(tflite::ErrorReporter* destination)
    : destination_(destination ? destination : tflite::DefaultErrorReporter()) {}

TfLiteStatus Reporter::report(const char* message) const {
  destination_->Report("%s", message);
  return kTfLiteError;
}

TfLiteStatus Reporter::report(const std::exception& exception) const {
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&exception) != nullptr;
  return report(out_of_memory ? "Out of memory." : exception.what());
}

}  // namespace twite
