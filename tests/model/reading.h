#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <utility>

#include "model/reader.h"
#include "support/model_builder.h"
#include "support/recording_reporter.h"
#include "tensorflow/lite/model_builder.h"

namespace twite::testing {

// A model that has been loaded and read, or the reason why it could not be.
class Reading {
 public:
  explicit Reading(const ModelBuilder& builder) : Reading(builder.bytes()) {}
  // The model starts `shift` bytes after an address that suits any type.
  explicit Reading(const std::string& bytes, size_t shift = 0)
      : storage_(std::string(shift, '\0') + bytes) {
    RecordingReporter reporter;
    file_ = tflite::FlatBufferModel::BuildFromBuffer(start(shift), bytes.size(), &reporter);
    error_ = reporter.take();
    if (file_ == nullptr) return;
    Result<ModelDescription> result = read_model(*file_->GetModel(), file_->allocation());
    error_ = result.message();
    if (result.ok()) model_ = *std::move(result);
  }

  const char* start(size_t shift = 0) const { return storage_.data() + shift; }
  // Empty on success.
  const std::string& error() const { return error_; }
  const ModelDescription& model() const { return model_; }
  const SubgraphDescription& graph() const { return model_.subgraphs.at(0); }
  const TensorDescription& tensor(int index) const { return graph().tensors.at(index); }

 private:
  std::string storage_;
  std::unique_ptr<tflite::FlatBufferModel> file_;
  ModelDescription model_;
  std::string error_;
};

inline void expect_refusal(const ModelBuilder& builder, const std::string& cause) {
  EXPECT_THAT(Reading(builder).error(), ::testing::HasSubstr(cause));
}

template <class Array>
auto values_of(const Array* array) {
  return std::vector(array->data, array->data + array->size);
}

}  // namespace twite::testing
