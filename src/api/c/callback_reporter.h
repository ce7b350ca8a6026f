#pragma once

#include <cstdarg>

#include "tensorflow/lite/stderr_reporter.h"

namespace twite {

// Passes reports to a C function, or to the default reporter if there is none.
class CallbackReporter final : public tflite::ErrorReporter {
 public:
  using Callback = void (*)(void* user_data, const char* format, va_list args);

  CallbackReporter() = default;
  CallbackReporter(Callback callback, void* user_data)
      : callback_(callback), user_data_(user_data) {}

  int Report(const char* format, va_list args) override {
    if (callback_ == nullptr) return tflite::DefaultErrorReporter()->Report(format, args);
    callback_(user_data_, format, args);
    return 0;
  }

 private:
  Callback callback_ = nullptr;
  void* user_data_ = nullptr;
};

}  // namespace twite
