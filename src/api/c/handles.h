// The objects behind the handles of the C API.
#pragma once

#include <memory>

#include "api/c/callback_reporter.h"
#include "api/c/telemetry.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/interpreter.h"

// Only declared, because their headers bring in the whole schema.
namespace tflite {
class OpResolver;
namespace impl {
class FlatBufferModel;
}
}  // namespace tflite

namespace twite {

struct LoadedModel {
  CallbackReporter reporter;
  std::shared_ptr<const tflite::impl::FlatBufferModel> file;
};

}  // namespace twite

struct TfLiteModel {
  std::shared_ptr<const twite::LoadedModel> loaded;
};

// `impl` comes last, because it uses the other members until it is destroyed.
struct TfLiteInterpreter {
  std::shared_ptr<const twite::LoadedModel> model;
  twite::CallbackReporter reporter;
  twite::Telemetry telemetry;
  bool delegate_fallback = false;
  std::shared_ptr<const tflite::OpResolver> resolver;
  std::unique_ptr<tflite::Interpreter> impl;
};

struct TfLiteSignatureRunner {
  const TfLiteInterpreter* interpreter;
  tflite::SignatureRunner* impl;
};
