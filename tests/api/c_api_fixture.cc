#include "api/c_api_fixture.h"

#include <cstdio>

#include "api/c/handles.h"
#include "support/model_builder.h"

namespace twite::testing {

void collect_report(void* text, const char* format, va_list arguments) {
  char line[512];
  std::vsnprintf(line, sizeof(line), format, arguments);
  static_cast<std::string*>(text)->append(line).push_back('\n');
}

const std::string& add_model() {
  static const std::string bytes = [] {
    ModelBuilder builder;
    const int x = builder.input(kTfLiteFloat32, {-1, 2}, "in");
    const int bias = builder.constant<float>({2}, {10, 20});
    const int y = builder.output(kTfLiteFloat32, {-1, 2}, "out");
    builder.op(tflite::BuiltinOperator_ADD, {x, bias}, {y}, tflite::AddOptionsT());
    builder.signature("add", {{"x", x}}, {{"y", y}});
    return builder.bytes();
  }();
  return bytes;
}

const std::string& custom_model() {
  static const std::string bytes = [] {
    ModelBuilder builder;
    builder.subgraph().name = "main";
    const int x = builder.input(kTfLiteFloat32, {1, 2});
    const int y = builder.output(kTfLiteFloat32, {1, 2});
    builder.variable(kTfLiteFloat32, {2});
    builder.custom_op("Scale", {x, -1}, {y}, "options");
    builder.metadata("author", "twite");
    builder.begin_subgraph("spare");
    builder.input(kTfLiteFloat32, {1});
    return builder.bytes();
  }();
  return bytes;
}

TfLiteStatus scale(TfLiteOpaqueContext* context, TfLiteOpaqueNode* node, float factor) {
  float values[2];
  TF_LITE_ENSURE_STATUS(TfLiteOpaqueTensorCopyToBuffer(TfLiteOpaqueNodeGetInput(context, node, 0),
                                                       values, sizeof(values)));
  for (float& value : values) value *= factor;
  return TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueNodeGetOutput(context, node, 0), values,
                                          sizeof(values));
}

CApiFixture::CApiFixture() : options_(TfLiteInterpreterOptionsCreate()) {
  TfLiteInterpreterOptionsSetErrorReporter(options(), collect_report, &reports_);
}

bool CApiFixture::create(const std::string& model, decltype(TfLiteInterpreterCreate)* make) {
  const OwnedModel handle(TfLiteModelCreate(model.data(), model.size()));
  EXPECT_NE(handle, nullptr);
  interpreter_.reset(make(handle.get(), options()));
  return interpreter_ != nullptr;
}

TfLiteStatus CApiFixture::invoke() {
  const float values[] = {1, 2};
  TF_LITE_ENSURE_STATUS(TfLiteInterpreterAllocateTensors(interpreter()));
  TF_LITE_ENSURE_STATUS(TfLiteTensorCopyFromBuffer(input(), values, sizeof(values)));
  return TfLiteInterpreterInvoke(interpreter());
}

Floats CApiFixture::output() {
  const TfLiteTensor* tensor = TfLiteInterpreterGetOutputTensor(interpreter(), 0);
  Floats values(TfLiteTensorByteSize(tensor) / sizeof(float));
  EXPECT_EQ(TfLiteTensorCopyToBuffer(tensor, values.data(), tensor->bytes), kTfLiteOk);
  return values;
}

Floats CApiFixture::run() { return invoke() == kTfLiteOk ? output() : Floats(); }

bool CApiFixture::is_delegated() { return interpreter()->impl->execution_plan().at(0) != 0; }

}  // namespace twite::testing
