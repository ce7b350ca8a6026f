#include "model/reader.h"

#include <algorithm>

#include "model/source.h"
#include "tensorflow/lite/schema/schema_utils.h"
#include "tensorflow/lite/version.h"

namespace tflite {

BuiltinOperator GetBuiltinCode(const OperatorCode* op_code) {
  return std::max(op_code->builtin_code(),
                  static_cast<BuiltinOperator>(op_code->deprecated_builtin_code()));
}

BuiltinOperator GetBuiltinCode(const OperatorCodeT* op_code) {
  return std::max(op_code->builtin_code,
                  static_cast<BuiltinOperator>(op_code->deprecated_builtin_code));
}

}  // namespace tflite

namespace twite {
namespace {

Result<OperatorCode> read_operator_code(const tflite::OperatorCode& entry) {
  const int code = tflite::GetBuiltinCode(&entry);
  TWITE_REQUIRE(
      code != kTfLiteBuiltinDelegate && code != kTfLiteBuiltinPlaceholderForGreaterOpCodes,
      "the model uses builtin opcode {} ({}), which is not valid in a file", code,
      builtin_operator_name(code));
  TWITE_SUPPORT_ONLY(code >= tflite::BuiltinOperator_MIN && code <= tflite::BuiltinOperator_MAX,
                     "the model uses builtin opcode {}, which this version of twite does not know",
                     code);
  OperatorCode result = {.builtin = static_cast<TfLiteBuiltinOperator>(code),
                         .version = entry.version()};
  if (code == kTfLiteBuiltinCustom) {
    TWITE_REQUIRE(entry.custom_code() != nullptr, "the model has a custom operator without a name");
    result.custom_name = entry.custom_code()->c_str();
  }
  return result;
}

Result<OperatorDescription> read_operator(const tflite::Operator& op, const OperatorCode& code,
                                          const Source& source) {
  OperatorDescription result = {.code_index = static_cast<int>(op.opcode_index()),
                                .inputs = vector_of(op.inputs()),
                                .outputs = vector_of(op.outputs()),
                                .intermediates = vector_of(op.intermediates())};
  TWITE_ASSIGN(result.builtin_data, read_options(op, code.builtin));
  if (code.builtin == kTfLiteBuiltinCustom) {
    TWITE_ASSIGN(result.custom_options, source.custom_options(op));
    TWITE_REQUIRE_OR(result.custom_options.size() <= INT32_MAX,
                     exhausted("its options exceed 2 GiB"));
  }
  return result;
}

Result<std::vector<int>> read_ends(const char* role, const flatbuffers::Vector<int32_t>* indices,
                                   int tensor_count) {
  for (const int index : span_of(indices)) {
    TWITE_REQUIRE(index >= 0 && index < tensor_count, "{} tensor {} is not among its {} tensors",
                  role, index, tensor_count);
  }
  return vector_of(indices);
}

Result<SubgraphDescription> read_subgraph(const tflite::SubGraph& graph,
                                          const std::vector<OperatorCode>& codes,
                                          const Source& source) {
  TWITE_REQUIRE(graph.tensors() != nullptr, "it has no list of tensors");
  const int tensor_count = static_cast<int>(graph.tensors()->size());
  SubgraphDescription result = {.name = text_of(graph.name())};
  TWITE_ASSIGN(result.inputs, read_ends("input", graph.inputs(), tensor_count));
  TWITE_ASSIGN(result.outputs, read_ends("output", graph.outputs(), tensor_count));

  result.tensors.reserve(tensor_count);
  for (const tflite::Tensor* entry : *graph.tensors()) {
    Result<TensorDescription> tensor = read_tensor(*entry, tensor_count, source);
    if (!tensor.ok())
      return wrap(tensor, "tensor {} ('{}'): {}", result.tensors.size(), text_of(entry->name()));
    result.tensors.push_back(*std::move(tensor));
  }

  result.operators.reserve(size_of(graph.operators()));
  for (uint32_t i = 0; i < size_of(graph.operators()); ++i) {
    const tflite::Operator& entry = *graph.operators()->Get(i);
    TWITE_REQUIRE(entry.opcode_index() < codes.size(),
                  "operator {} uses operator code {}, but the model has {}", i,
                  entry.opcode_index(), codes.size());
    const OperatorCode& code = codes[entry.opcode_index()];
    Result<OperatorDescription> op = read_operator(entry, code, source);
    if (!op.ok()) return wrap(op, "operator {} ({}): {}", i, builtin_operator_name(code.builtin));
    result.operators.push_back(*std::move(op));
  }
  return result;
}

}  // namespace

Result<ModelDescription> read_model(const tflite::Model& model,
                                    const tflite::Allocation* allocation, const Limits& limits) {
  TWITE_SUPPORT_ONLY(model.version() == TFLITE_SCHEMA_VERSION,
                     "the model has schema version {}, but only version {} is supported",
                     model.version(), TFLITE_SCHEMA_VERSION);
  TWITE_REQUIRE(size_of(model.subgraphs()) > 0, "the model has no subgraph");
  TWITE_REQUIRE(model.buffers() != nullptr, "the model has no list of buffers");
  TWITE_TRY(check_limits(model, limits));
  const Source source(model, allocation);
  ModelDescription result;

  for (uint32_t i = 0; i < size_of(model.operator_codes()); ++i) {
    TWITE_ASSIGN(result.operator_codes.emplace_back(),
                 read_operator_code(*model.operator_codes()->Get(i)));
  }
  for (const tflite::SubGraph* entry : *model.subgraphs()) {
    Result<SubgraphDescription> subgraph = read_subgraph(*entry, result.operator_codes, source);
    if (!subgraph.ok()) return wrap(subgraph, "subgraph {}: {}", result.subgraphs.size());
    result.subgraphs.push_back(*std::move(subgraph));
  }
  TWITE_TRY(check_subgraph_calls(result, limits.depth));
  TWITE_ASSIGN(result.signatures, read_signatures(model, result.subgraphs));
  result.metadata = read_metadata(model);
  read_control_edges(result);
  return result;
}

const char* builtin_operator_name(int code) {
  return tflite::EnumNameBuiltinOperator(static_cast<tflite::BuiltinOperator>(code));
}

}  // namespace twite
