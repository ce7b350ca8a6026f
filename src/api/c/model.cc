// Versions and models.

#include "api/c/handles.h"
#include "base/guard.h"
#include "tensorflow/lite/model_builder.h"
#include "tensorflow/lite/version.h"

namespace {

using tflite::FlatBufferModel;
using twite::CallbackReporter;

template <class Build>
TfLiteModel* load(const CallbackReporter& reporter, const Build& build) {
  const auto create = [&]() -> TfLiteModel* {
    auto loaded = std::make_shared<twite::LoadedModel>();
    loaded->reporter = reporter;
    loaded->file = build(&loaded->reporter);
    // The file keeps the reporter's address, but the program lent its callback to this call only.
    loaded->reporter = {};
    return loaded->file ? new TfLiteModel{std::move(loaded)} : nullptr;
  };
  return twite::guarded(create).value_or(nullptr);
}

}  // namespace

const char* TfLiteVersion() { return TFLITE_VERSION_STRING; }
const char* TfLiteExtensionApisVersion() { return TFLITE_EXTENSION_APIS_VERSION_STRING; }
int TfLiteSchemaVersion() { return TFLITE_SCHEMA_VERSION; }

TfLiteModel* TfLiteModelCreate(const void* model_data, size_t model_size) {
  return TfLiteModelCreateWithErrorReporter(model_data, model_size, nullptr, nullptr);
}

TfLiteModel* TfLiteModelCreateWithErrorReporter(const void* model_data, size_t model_size,
                                                CallbackReporter::Callback reporter,
                                                void* user_data) {
  return load({reporter, user_data}, [&](tflite::ErrorReporter* errors) {
    return FlatBufferModel::VerifyAndBuildFromBuffer(static_cast<const char*>(model_data),
                                                     model_size, nullptr, errors);
  });
}

TfLiteModel* TfLiteModelCreateFromFile(const char* model_path) {
  return TfLiteModelCreateFromFileWithErrorReporter(model_path, nullptr, nullptr);
}

TfLiteModel* TfLiteModelCreateFromFileWithErrorReporter(const char* model_path,
                                                        CallbackReporter::Callback reporter,
                                                        void* user_data) {
  return load({reporter, user_data}, [&](tflite::ErrorReporter* errors) {
    return FlatBufferModel::VerifyAndBuildFromFile(model_path, nullptr, errors);
  });
}

void TfLiteModelDelete(TfLiteModel* model) { delete model; }
