// For tests that start from a model file.
#pragma once

#include <list>

#include "fake_delegate.h"
#include "support/model_builder.h"
#include "tensorflow/lite/interpreter_builder.h"

namespace twite::testing {

// A kernel that runs `copy_shape` and `add_one`.
const TfLiteRegistration* add_one_registration();

// It knows the custom operator "AddOne", and opens up what MutableOpResolver protects.
class OpenResolver : public tflite::MutableOpResolver {
 public:
  OpenResolver() { AddCustom("AddOne", add_one_registration()); }

  // The creator lends `delegate`, which may be null, and records the thread count it saw.
  void add_default(TfLiteDelegate* delegate);

  using MutableOpResolver::ChainOpResolver;
  using MutableOpResolver::delegate_creators_;
  using MutableOpResolver::may_directly_contain_user_defined_ops_;
  using MutableOpResolver::opaque_delegate_creators_;

  std::shared_ptr<List> creations = std::make_shared<List>();
};

class FileFixture : public ::testing::Test {
 protected:
  // Adds an input, then one custom operator for each name, to the current subgraph.
  void add_chain(const std::vector<std::string>& names);
  // A snapshot of `file` that lasts as long as the test.
  std::shared_ptr<tflite::FlatBufferModel> load();
  TfLiteStatus build(const tflite::InterpreterOptions& options = {});
  // Fills the first input, invokes, and gives the first output. Empty if Invoke fails.
  std::vector<float> run(float input);

  ModelBuilder file;
  OpenResolver resolver;
  RecordingReporter reporter;
  FakeDelegate first{kDynamic};
  FakeDelegate second{kDynamic};

 private:
  std::list<std::string> bytes_;
  std::vector<std::shared_ptr<tflite::FlatBufferModel>> models_;

 protected:
  // Last, so that it is destroyed before its model and delegates.
  std::unique_ptr<tflite::Interpreter> interpreter;
};

}  // namespace twite::testing
