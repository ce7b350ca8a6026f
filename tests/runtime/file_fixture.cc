#include "file_fixture.h"

namespace twite::testing {

const TfLiteRegistration* add_one_registration() {
  static constexpr TfLiteRegistration kRegistration = {.prepare = copy_shape, .invoke = add_one};
  return &kRegistration;
}

void OpenResolver::add_default(TfLiteDelegate* delegate) {
  delegate_creators_.emplace_back([delegate, seen = creations](TfLiteContext* context) {
    seen->push_back(context->recommended_num_threads);
    return tflite::Interpreter::TfLiteDelegatePtr(delegate, [](TfLiteDelegate*) {});
  });
}

void FileFixture::add_chain(const std::vector<std::string>& names) {
  int last = file.input(kTfLiteFloat32, {2});
  for (const std::string& name : names) {
    const int next = file.tensor(kTfLiteFloat32, {2});
    file.custom_op(name, {last}, {next});
    last = next;
  }
  file.subgraph().outputs = {last};
}

std::shared_ptr<tflite::FlatBufferModel> FileFixture::load() {
  const std::string& bytes = bytes_.emplace_back(file.bytes());
  return models_.emplace_back(
      tflite::FlatBufferModel::BuildFromBuffer(bytes.data(), bytes.size(), &reporter));
}

TfLiteStatus FileFixture::build(const tflite::InterpreterOptions& options) {
  return tflite::InterpreterBuilder(*load(), resolver, &options)(&interpreter);
}

std::vector<float> FileFixture::run(float input) {
  fill(*interpreter->input_tensor(0), input);
  if (interpreter->Invoke() != kTfLiteOk) return {};
  return values_of(*interpreter->output_tensor(0));
}

}  // namespace twite::testing
