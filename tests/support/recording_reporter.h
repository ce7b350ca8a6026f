#pragma once

#include <array>
#include <cstdio>
#include <string>
#include <utility>

#include "tensorflow/lite/core/api/error_reporter.h"

namespace twite::testing {

// Keeps each report as a line of text.
class RecordingReporter : public tflite::ErrorReporter {
 public:
  int Report(const char* format, va_list args) override {
    std::array<char, 2048> line = {};
    const int length = std::vsnprintf(line.data(), line.size(), format, args);
    text_.append(line.data()).append("\n");
    return length;
  }

  // What was reported since the last call.
  std::string take() { return std::exchange(text_, ""); }

 private:
  std::string text_;
};

}  // namespace twite::testing
