#pragma once

#include "tensorflow/lite/interpreter.h"

namespace tflite::delegates {

class TWITE_API InterpreterUtils {
 public:
  // Invokes. If that fails with delegates applied, removes them for good and runs again on the
  // same inputs. When the second run succeeds the status is kTfLiteDelegateError, and the outputs
  // are valid, though they may have moved.
  static TfLiteStatus InvokeWithCPUFallback(Interpreter* interpreter);
};

}  // namespace tflite::delegates
