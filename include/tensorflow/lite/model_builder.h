#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "tensorflow/lite/allocation.h"
#include "tensorflow/lite/core/api/error_reporter.h"
#include "tensorflow/lite/core/api/verifier.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/stderr_reporter.h"
#include "tensorflow/lite/string_type.h"

namespace tflite {
namespace impl {

// The bytes of a .tflite model. It is immutable, may be shared by threads, and outlives the
// interpreters built from it, as does its error reporter.
//
// Each `Build` function returns null on failure and reports why; a null reporter means the default
// one. All that know the size of the model verify the whole FlatBuffer. The `VerifyAnd` forms then
// run `extra_verifier`.
class TFL_CAPI_EXPORT FlatBufferModel {
 public:
  using Ptr = std::unique_ptr<FlatBufferModel>;

  // Later changes to the file do not reach the model.
  TWITE_API static Ptr BuildFromFile(const char* filename,
                                     ErrorReporter* error_reporter = DefaultErrorReporter());
  TWITE_API static Ptr VerifyAndBuildFromFile(
      const char* filename, TfLiteVerifier* extra_verifier = nullptr,
      ErrorReporter* error_reporter = DefaultErrorReporter());

  // The caller may close `fd` afterwards.
  TWITE_API static Ptr BuildFromFileDescriptor(
      int fd, ErrorReporter* error_reporter = DefaultErrorReporter());
  TWITE_API static Ptr VerifyAndBuildFromFileDescriptor(
      int fd, TfLiteVerifier* extra_verifier = nullptr,
      ErrorReporter* error_reporter = DefaultErrorReporter());

  // Borrows the buffer. Only one whose address is no multiple of 4 is copied.
  TWITE_API static Ptr BuildFromBuffer(const char* buffer, size_t size,
                                       ErrorReporter* error_reporter = DefaultErrorReporter());
  TWITE_API static Ptr VerifyAndBuildFromBuffer(
      const char* buffer, size_t size, TfLiteVerifier* extra_verifier = nullptr,
      ErrorReporter* error_reporter = DefaultErrorReporter());

  TWITE_API static Ptr BuildFromAllocation(std::unique_ptr<Allocation> allocation,
                                           ErrorReporter* error_reporter = DefaultErrorReporter());
  TWITE_API static Ptr VerifyAndBuildFromAllocation(
      std::unique_ptr<Allocation> allocation, TfLiteVerifier* extra_verifier = nullptr,
      ErrorReporter* error_reporter = DefaultErrorReporter());

  // Borrows a FlatBuffer that the caller has verified. It may keep no data outside itself.
  TWITE_API static Ptr BuildFromModel(const Model* model,
                                      ErrorReporter* error_reporter = DefaultErrorReporter());

  FlatBufferModel(const FlatBufferModel&) = delete;
  FlatBufferModel& operator=(const FlatBufferModel&) = delete;
  TWITE_API ~FlatBufferModel();

  bool initialized() const { return model_ != nullptr; }
  const Model* GetModel() const { return model_; }
  const Model* operator->() const { return model_; }
  ErrorReporter* error_reporter() const { return error_reporter_; }
  // Null after BuildFromModel.
  const Allocation* allocation() const { return allocation_.get(); }

  // Whether the model has bytes of its own, and they carry the identifier "TFL3".
  TWITE_API bool CheckModelIdentifier() const;

  // The oldest TensorFlow Lite that the converter says can run the model, or an empty string.
  TWITE_API std::string GetMinimumRuntime() const;

  // The raw bytes of each metadata entry, by name.
  TWITE_API std::map<std::string, std::string> ReadAllMetadata() const;
  TWITE_API static std::map<std::string, std::string> ReadAllMetadata(const Model* model);

 private:
  TWITE_API FlatBufferModel(const Model* model, std::unique_ptr<Allocation> allocation,
                            ErrorReporter* error_reporter);

  const Model* model_;
  std::unique_ptr<Allocation> allocation_;
  ErrorReporter* error_reporter_;
};

}  // namespace impl

using FlatBufferModel = impl::FlatBufferModel;

}  // namespace tflite
