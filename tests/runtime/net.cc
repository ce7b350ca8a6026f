#include "net.h"

#include <algorithm>
#include <numeric>

namespace twite::testing {
namespace {

Kernel& kernel_of(TfLiteNode* node) { return *static_cast<Kernel*>(node->user_data); }

TfLiteRegistration recording_registration() {
  TfLiteRegistration registration = {};
  registration.init = [](TfLiteContext*, const char* kernel, size_t) -> void* {
    return const_cast<char*>(kernel);
  };
  registration.free = [](TfLiteContext*, void* data) {
    const auto* kernel = static_cast<Kernel*>(data);
    kernel->log->push_back("free " + kernel->name);
  };
  registration.prepare = [](TfLiteContext* context, TfLiteNode* node) {
    Kernel& kernel = kernel_of(node);
    ++kernel.prepares;
    kernel.log->push_back("prepare " + kernel.name);
    return kernel.prepare(context, node);
  };
  registration.invoke = [](TfLiteContext* context, TfLiteNode* node) {
    Kernel& kernel = kernel_of(node);
    ++kernel.invokes;
    kernel.log->push_back("invoke " + kernel.name);
    return kernel.invoke(context, node);
  };
  return registration;
}

}  // namespace

List list_of(const TfLiteIntArray* array) { return {array->data, array->data + array->size}; }

std::shared_ptr<TfLiteIntArray> array_of(const List& values) {
  std::shared_ptr<TfLiteIntArray> array(TfLiteIntArrayCreate(values.size()), TfLiteIntArrayFree);
  std::copy(values.begin(), values.end(), array->data);
  return array;
}

TfLiteTensor& input_of(TfLiteContext* context, TfLiteNode* node, int position) {
  return context->tensors[node->inputs->data[position]];
}

TfLiteTensor& output_of(TfLiteContext* context, TfLiteNode* node, int position) {
  return context->tensors[node->outputs->data[position]];
}

TfLiteStatus resize(TfLiteContext* context, TfLiteTensor& tensor, const List& dims) {
  return context->ResizeTensor(context, &tensor, TfLiteIntArrayCopy(array_of(dims).get()));
}

void fill(TfLiteTensor& tensor, float value) {
  std::fill_n(tensor.data.f, tensor.bytes / sizeof(float), value);
}

std::vector<float> values_of(const TfLiteTensor& tensor) {
  return {tensor.data.f, tensor.data.f + tensor.bytes / sizeof(float)};
}

TfLiteStatus copy_shape(TfLiteContext* context, TfLiteNode* node) {
  for (int i = 0; i < node->outputs->size; ++i) {
    TF_LITE_ENSURE_STATUS(
        resize(context, output_of(context, node, i), list_of(input_of(context, node).dims)));
  }
  return kTfLiteOk;
}

TfLiteStatus add_one(TfLiteContext* context, TfLiteNode* node) {
  float sum = 1;
  for (const int index : list_of(node->inputs)) {
    if (index < 0 || context->tensors[index].bytes == 0) continue;
    const TfLiteTensor& input = context->tensors[index];
    sum += input.data.f[input.bytes / sizeof(float) - 1];
  }
  for (int i = 0; i < node->outputs->size; ++i) fill(output_of(context, node, i), sum);
  return kTfLiteOk;
}

Step returning(TfLiteStatus status) {
  return [status](TfLiteContext*, TfLiteNode*) { return status; };
}

Step before(const std::function<void(TfLiteContext*, TfLiteNode*)>& action, const Step& next) {
  return [action, next](TfLiteContext* context, TfLiteNode* node) {
    action(context, node);
    return next(context, node);
  };
}

void Kernel::make_dynamic() {
  prepare = [](TfLiteContext* context, TfLiteNode* node) {
    output_of(context, node).allocation_type = kTfLiteDynamic;
    return kTfLiteOk;
  };
  invoke = [](TfLiteContext* context, TfLiteNode* node) {
    const int count = static_cast<int>(input_of(context, node).data.f[0]);
    TF_LITE_ENSURE_STATUS(resize(context, output_of(context, node), {count}));
    return add_one(context, node);
  };
}

Net::Net(int tensors, const List& inputs, const List& outputs)
    : interpreter(std::make_unique<tflite::Interpreter>(&reporter_)) {
  add_tensors(tensors, inputs, outputs);
}

Net::Net(int length) : Net(length + 1, {0}, {length}) {
  for (int i = 0; i < length; ++i) add_node({i}, {i + 1});
}

int Net::add_subgraph(int tensors, const List& inputs, const List& outputs) {
  int index = 0;
  EXPECT_OK(interpreter->AddSubgraphs(1, &index));
  add_tensors(tensors, inputs, outputs);
  return index;
}

void Net::add_tensors(int tensors, const List& inputs, const List& outputs) {
  EXPECT_OK(current().AddTensors(tensors));
  for (int i = 0; i < tensors; ++i) define(i, kTfLiteFloat32, {2});
  EXPECT_OK(current().SetInputs(inputs));
  EXPECT_OK(current().SetOutputs(outputs));
}

Kernel& Net::add_node(const List& inputs, const List& outputs, int code, uint64_t in_place_hints) {
  Kernel& kernel = kernels_.emplace_back();
  kernel.name = "n" + std::to_string(kernels_.size() - 1);
  kernel.log = &log;
  TfLiteRegistration registration = recording_registration();
  registration.builtin_code = code;
  registration.custom_name = kernel.name.c_str();
  registration.inplace_operator = in_place_hints;
  EXPECT_OK(current().AddNodeWithParameters(inputs, outputs, reinterpret_cast<char*>(&kernel),
                                            sizeof(kernel), nullptr, &registration));
  return kernel;
}

void Net::define(int tensor, TfLiteType type, const List& dims, bool is_variable) {
  EXPECT_OK(current().SetTensorParametersReadWrite(tensor, type, "", dims, {}, is_variable));
}

void Net::make_constant(int tensor) {
  static constexpr float kValues[] = {10, 10};
  EXPECT_OK(current().SetTensorParametersReadOnly(tensor, kTfLiteFloat32, "", {2}, {},
                                                  reinterpret_cast<const char*>(kValues),
                                                  sizeof(kValues)));
}

std::vector<float> Net::run(float input) {
  if (interpreter->input_tensor(0)->data.data) fill(*interpreter->input_tensor(0), input);
  if (interpreter->Invoke() != kTfLiteOk) return {};
  return values_of(*interpreter->output_tensor(0));
}

}  // namespace twite::testing
