#include "support/model_builder.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "tensorflow/lite/string_util.h"
#include "tensorflow/lite/version.h"

namespace twite::testing {
namespace {

template <class T>
T& append(std::vector<std::unique_ptr<T>>& list) {
  return *list.emplace_back(std::make_unique<T>());
}

template <class T>
int last_index(const std::vector<T>& list) {
  return static_cast<int>(list.size()) - 1;
}

// By name, so that tests do not share the reader's table.
tflite::TensorType file_type(TfLiteType type) {
  for (const tflite::TensorType candidate : tflite::EnumValuesTensorType()) {
    if (std::string_view(tflite::EnumNameTensorType(candidate)) == TfLiteTypeGetName(type)) {
      return candidate;
    }
  }
  throw std::invalid_argument("the file format has no such element type");
}

void add_names(const ModelBuilder::Names& names,
               std::vector<std::unique_ptr<tflite::TensorMapT>>& list) {
  for (const auto& [name, index] : names) {
    tflite::TensorMapT& entry = append(list);
    entry.name = name;
    entry.tensor_index = index;
  }
}

}  // namespace

ModelBuilder::ModelBuilder() : model_(std::make_unique<tflite::ModelT>()) {
  model_->version = TFLITE_SCHEMA_VERSION;
  add_buffer({});
  begin_subgraph("main");
}

ModelBuilder::ModelBuilder(ModelBuilder&&) noexcept = default;
ModelBuilder& ModelBuilder::operator=(ModelBuilder&&) noexcept = default;
ModelBuilder::~ModelBuilder() = default;

int ModelBuilder::tensor(TfLiteType type, const Ints& shape, const std::string& name) {
  tflite::TensorT& tensor = append(subgraph().tensors);
  tensor.type = file_type(type);
  tensor.name = name;
  tensor.shape = shape;
  std::replace(tensor.shape.begin(), tensor.shape.end(), -1, 1);
  if (tensor.shape != shape) tensor.shape_signature = shape;
  return last_index(subgraph().tensors);
}

int ModelBuilder::input(TfLiteType type, const Ints& shape, const std::string& name) {
  return subgraph().inputs.emplace_back(tensor(type, shape, name));
}

int ModelBuilder::output(TfLiteType type, const Ints& shape, const std::string& name) {
  return subgraph().outputs.emplace_back(tensor(type, shape, name));
}

int ModelBuilder::variable(TfLiteType type, const Ints& shape, const std::string& name) {
  const int index = tensor(type, shape, name);
  tensor_at(index).is_variable = true;
  return index;
}

int ModelBuilder::constant(TfLiteType type, const Ints& shape, std::string_view bytes) {
  const int index = tensor(type, shape);
  // The schema's objects leave an empty vector out, and the tensor would not be a constant.
  tensor_at(index).buffer = add_buffer(bytes.empty() ? std::string_view("\0", 1) : bytes);
  return index;
}

int ModelBuilder::strings(const Ints& shape, const std::vector<std::string>& values) {
  tflite::DynamicBuffer buffer;
  for (const std::string& value : values) buffer.AddString(value.data(), value.size());
  char* table = nullptr;
  const size_t size = buffer.WriteToBuffer(&table);
  const int index = constant(kTfLiteString, shape, {table, size});
  std::free(table);
  return index;
}

int ModelBuilder::quantize(int tensor, float scale, int zero_point) {
  quantize_channels(tensor, {scale}, 0);
  tensor_at(tensor).quantization->zero_point = {zero_point};
  return tensor;
}

int ModelBuilder::quantize_channels(int tensor, const std::vector<float>& scales, int axis) {
  auto parameters = std::make_unique<tflite::QuantizationParametersT>();
  parameters->scale = scales;
  parameters->zero_point.resize(scales.size());
  parameters->quantized_dimension = axis;
  tensor_at(tensor).quantization = std::move(parameters);
  return tensor;
}

int ModelBuilder::op(tflite::BuiltinOperator code, const Ints& inputs, const Ints& outputs,
                     int version) {
  tflite::OperatorCodeT entry;
  entry.builtin_code = code;
  entry.version = version;
  return add_operator(entry, inputs, outputs);
}

int ModelBuilder::custom_op(const std::string& name, const Ints& inputs, const Ints& outputs,
                            std::string_view options, int version) {
  tflite::OperatorCodeT entry;
  entry.builtin_code = tflite::BuiltinOperator_CUSTOM;
  entry.custom_code = name;
  entry.version = version;
  const int index = add_operator(entry, inputs, outputs);
  operator_at(index).custom_options.assign(options.begin(), options.end());
  return index;
}

int ModelBuilder::begin_subgraph(const std::string& name) {
  append(model_->subgraphs).name = name;
  return last_index(model_->subgraphs);
}

void ModelBuilder::signature(const std::string& key, const Names& inputs, const Names& outputs) {
  tflite::SignatureDefT& entry = append(model_->signature_defs);
  entry.signature_key = key;
  entry.subgraph_index = last_index(model_->subgraphs);
  add_names(inputs, entry.inputs);
  add_names(outputs, entry.outputs);
}

void ModelBuilder::metadata(const std::string& name, std::string_view bytes) {
  tflite::MetadataT& entry = append(model_->metadata);
  entry.name = name;
  entry.buffer = add_buffer(bytes);
}

std::string ModelBuilder::bytes() const {
  flatbuffers::FlatBufferBuilder builder;
  tflite::FinishModelBuffer(builder, tflite::Model::Pack(builder, model_.get()));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

uint32_t ModelBuilder::add_buffer(std::string_view bytes) {
  append(model_->buffers).data.assign(bytes.begin(), bytes.end());
  return last_index(model_->buffers);
}

int ModelBuilder::add_operator(const tflite::OperatorCodeT& code, const Ints& inputs,
                               const Ints& outputs) {
  auto& codes = model_->operator_codes;
  const auto found = std::find_if(codes.begin(), codes.end(), [&](const auto& known) {
    return known->builtin_code == code.builtin_code && known->custom_code == code.custom_code &&
           known->version == code.version;
  });
  tflite::OperatorT& op = append(subgraph().operators);
  op.opcode_index = found - codes.begin();
  op.inputs = inputs;
  op.outputs = outputs;
  if (found == codes.end()) {
    tflite::OperatorCodeT& entry = append(codes) = code;
    entry.deprecated_builtin_code = static_cast<int8_t>(std::min<int>(code.builtin_code, INT8_MAX));
  }
  return last_index(subgraph().operators);
}

}  // namespace twite::testing
