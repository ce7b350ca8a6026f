#pragma once

#include "base/guard.h"
#include "base/status.h"
#include "tensorflow/lite/c/c_api_types.h"

namespace tflite {
class ErrorReporter;
}

namespace twite {

// Turns our failures into what the compatible API has: a reported message and a status code.
class Reporter {
 public:
  // Null stands for the default reporter.
  explicit Reporter(tflite::ErrorReporter* destination);

  tflite::ErrorReporter* destination() const { return destination_; }

  template <class... Arguments>
  TfLiteStatus fail(const char* pattern, const Arguments&... arguments) const {
    return check(invalid(pattern, arguments...));
  }

  TfLiteStatus check(const Status& status) const {
    return status.ok() ? kTfLiteOk : report(status.message());
  }

  // Runs `action` at the edge of the API, where an exception must become kTfLiteError.
  template <class Action>
  TfLiteStatus guard(Action action) const {
    const Result<TfLiteStatus> status = guarded(action);
    return status.ok() ? *status : report(status.message());
  }

  // `guard`, for an action that gives a Status or nothing.
  template <class Action>
  TfLiteStatus attempt(Action action) const {
    return check(guarded(action));
  }

 private:
  TfLiteStatus report(const char* message) const;

  tflite::ErrorReporter* destination_;
};

}  // namespace twite
