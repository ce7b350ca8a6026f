#pragma once

#include "tensorflow/lite/core/api/error_reporter.h"

namespace tflite {

// An application's own check of a model's bytes. It runs after the FlatBuffer is verified.
class TFL_CAPI_EXPORT TfLiteVerifier {
 public:
  virtual ~TfLiteVerifier() = default;

  // Returns false, and reports why, to refuse the model.
  virtual bool Verify(const char* data, int length, ErrorReporter* reporter) = 0;
};

}  // namespace tflite
