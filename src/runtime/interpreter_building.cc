// The members of Interpreter that build a graph by hand.
#include <utility>

#include "runtime/graph.h"
#include "tensorflow/lite/interpreter.h"

namespace tflite::impl {
namespace {

// Zero parameters stand for a tensor that is not quantized.
twite::OwnedQuantization per_tensor(TfLiteQuantizationParams params) {
  if (params.scale == 0 && params.zero_point == 0) return {};
  auto* affine = twite::allocate_zeroed<TfLiteAffineQuantization>();
  twite::OwnedQuantization quantization(TfLiteQuantization{kTfLiteAffineQuantization, affine});
  affine->zero_point = twite::copy_ints({&params.zero_point, 1}).release();
  affine->scale = twite::must_allocate(TfLiteFloatArrayCreate(1));
  affine->scale->data[0] = params.scale;
  return quantization;
}

}  // namespace

TfLiteStatus Interpreter::AddSubgraphs(int subgraphs_to_add, int* first_new_subgraph_index) {
  if (first_new_subgraph_index) *first_new_subgraph_index = environment_->graph_count();
  return environment_->reporter.attempt([&] {
    for (int i = 0; i < subgraphs_to_add; ++i) environment_->add_graph();
  });
}

TfLiteStatus Interpreter::AddTensors(int tensors_to_add, int* first_new_tensor_index) {
  return primary_subgraph().AddTensors(tensors_to_add, first_new_tensor_index);
}

TfLiteStatus Interpreter::SetInputs(std::vector<int> inputs) {
  return primary_subgraph().SetInputs(std::move(inputs));
}

TfLiteStatus Interpreter::SetOutputs(std::vector<int> outputs) {
  return primary_subgraph().SetOutputs(std::move(outputs));
}

TfLiteStatus Interpreter::SetVariables(std::vector<int> variables) {
  return primary_subgraph().SetVariables(std::move(variables));
}

TfLiteStatus Interpreter::AddNodeWithParameters(const std::vector<int>& inputs,
                                                const std::vector<int>& outputs,
                                                const char* init_data, size_t init_data_size,
                                                void* builtin_data,
                                                const TfLiteRegistration* registration,
                                                int* node_index) {
  return primary_subgraph().AddNodeWithParameters(inputs, outputs, init_data, init_data_size,
                                                  builtin_data, registration, node_index);
}

TfLiteStatus Interpreter::SetTensorParametersReadOnly(int tensor_index, TfLiteType type,
                                                      const char* name,
                                                      const std::vector<int>& dims,
                                                      TfLiteQuantization quantization,
                                                      const char* buffer, size_t bytes,
                                                      const Allocation* allocation) {
  return primary_subgraph().SetTensorParametersReadOnly(tensor_index, type, name, dims,
                                                        quantization, buffer, bytes, allocation);
}

TfLiteStatus Interpreter::SetTensorParametersReadOnly(int tensor_index, TfLiteType type,
                                                      const char* name, size_t rank,
                                                      const int* dims,
                                                      TfLiteQuantizationParams quantization,
                                                      const char* buffer, size_t bytes,
                                                      const Allocation* allocation) {
  return environment_->reporter.guard([&] {
    const std::vector<int> shape(dims, dims + rank);
    return SetTensorParametersReadOnly(tensor_index, type, name, shape,
                                       per_tensor(quantization).release(), buffer, bytes,
                                       allocation);
  });
}

TfLiteStatus Interpreter::SetTensorParametersReadWrite(int tensor_index, TfLiteType type,
                                                       const char* name,
                                                       const std::vector<int>& dims,
                                                       TfLiteQuantization quantization,
                                                       bool is_variable) {
  return primary_subgraph().SetTensorParametersReadWrite(tensor_index, type, name, dims,
                                                         quantization, is_variable);
}

TfLiteStatus Interpreter::SetTensorParametersReadWrite(int tensor_index, TfLiteType type,
                                                       const char* name, size_t rank,
                                                       const int* dims,
                                                       TfLiteQuantizationParams quantization,
                                                       bool is_variable, size_t signature_rank,
                                                       const int* dims_signature) {
  return environment_->reporter.guard([&] {
    const std::vector<int> shape(dims, dims + rank);
    const std::vector<int> signature(dims_signature, dims_signature + signature_rank);
    return primary_subgraph().SetTensorParametersReadWrite(tensor_index, type, name, shape,
                                                           per_tensor(quantization).release(),
                                                           is_variable, signature);
  });
}

}  // namespace tflite::impl
