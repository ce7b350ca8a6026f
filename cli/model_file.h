#pragma once

#include <cstdarg>
#include <memory>
#include <string>

#include "tensorflow/lite/core/api/error_reporter.h"

// Only declared, because its header brings in the whole schema.
namespace tflite::impl {
class FlatBufferModel;
}

namespace twite::cli {

// A verified model. It collects what the library reports, so that a failure is one Error.
class ModelFile final : private tflite::ErrorReporter {
 public:
  explicit ModelFile(std::string path);
  ~ModelFile() override;

  const tflite::impl::FlatBufferModel& get() const { return *model_; }
  // Throws the reports since the last check, unless the status is kTfLiteOk.
  void check(TfLiteStatus status);

 private:
  int Report(const char* format, va_list arguments) override;

  std::string path_;
  std::string reports_;
  std::unique_ptr<tflite::impl::FlatBufferModel> model_;
};

}  // namespace twite::cli
