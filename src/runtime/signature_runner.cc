#include "tensorflow/lite/signature_runner.h"

#include <algorithm>
#include <map>

#include "runtime/buffer_handles.h"
#include "runtime/graph.h"
#include "runtime/invocation.h"

namespace tflite::impl {
namespace {

using TensorsByName = std::map<std::string, uint32_t>;

std::vector<const char*> sorted_names(const TensorsByName& tensors) {
  std::vector<const char*> names;
  for (const auto& entry : tensors) names.push_back(entry.first.c_str());
  return names;
}

// A name whose tensor is not in `order` comes last.
std::vector<const char*> names_in_order(const TensorsByName& tensors,
                                        const std::vector<int>& order) {
  std::map<int, size_t> position_of;
  for (size_t i = 0; i < order.size(); ++i) position_of.emplace(order[i], i);
  std::multimap<size_t, const char*> ordered;
  for (const auto& [name, tensor] : tensors) {
    const auto position = position_of.find(static_cast<int>(tensor));
    ordered.emplace(position == position_of.end() ? order.size() : position->second, name.c_str());
  }
  std::vector<const char*> names;
  for (const auto& entry : ordered) names.push_back(entry.second);
  return names;
}

int index_or_report(const Subgraph& subgraph, const TensorsByName& tensors, const char* role,
                    const char* name) {
  const int index = twite::find_signature_tensor(tensors, name);
  if (index >= 0) return index;
  subgraph.graph().reporter.attempt([&] {
    std::string known;
    for (const auto& entry : tensors) known += (known.empty() ? "" : ", ") + entry.first;
    return twite::invalid("The signature has no {} named '{}'. It has: {}.", role, name, known);
  });
  return -1;
}

TfLiteStatus bind_handle(Subgraph& subgraph, int index, TfLiteBufferHandle handle,
                         TfLiteDelegate* delegate, bool frees_old) {
  if (index < 0) return kTfLiteError;
  return subgraph.graph().reporter.attempt([&] {
    return twite::set_buffer_handle(*subgraph.context(), *subgraph.tensor(index), handle, delegate,
                                    frees_old);
  });
}

}  // namespace

SignatureRunner::SignatureRunner(const twite::SignatureDescription& signature, Subgraph& subgraph)
    : signature_(signature),
      subgraph_(subgraph),
      input_names_(sorted_names(signature.inputs)),
      output_names_(sorted_names(signature.outputs)),
      subgraph_input_names_(names_in_order(signature.inputs, subgraph.inputs())),
      subgraph_output_names_(names_in_order(signature.outputs, subgraph.outputs())) {}

const std::string& SignatureRunner::signature_key() const { return signature_.key; }

int SignatureRunner::input_index(const char* name) const {
  return index_or_report(subgraph_, signature_.inputs, "input", name);
}

int SignatureRunner::output_index(const char* name) const {
  return index_or_report(subgraph_, signature_.outputs, "output", name);
}

TfLiteTensor* SignatureRunner::input_tensor(const char* input_name) {
  return subgraph_.tensor(input_index(input_name));
}

const TfLiteTensor* SignatureRunner::output_tensor(const char* output_name) const {
  return subgraph_.tensor(output_index(output_name));
}

TfLiteStatus SignatureRunner::ResizeInputTensor(const char* input_name,
                                                const std::vector<int>& new_size) {
  const int index = input_index(input_name);
  return index < 0 ? kTfLiteError : subgraph_.ResizeInputTensor(index, new_size);
}

TfLiteStatus SignatureRunner::ResizeInputTensorStrict(const char* input_name,
                                                      const std::vector<int>& new_size) {
  const int index = input_index(input_name);
  return index < 0 ? kTfLiteError : subgraph_.ResizeInputTensorStrict(index, new_size);
}

TfLiteStatus SignatureRunner::AllocateTensors() { return subgraph_.AllocateTensors(); }

TfLiteStatus SignatureRunner::Invoke() {
  return twite::invoke_for_application(subgraph_.graph(), allow_buffer_handle_output_);
}

TfLiteStatus SignatureRunner::Cancel() {
  return subgraph_.graph().environment.cancellation.request() ? kTfLiteOk : kTfLiteError;
}

TfLiteStatus SignatureRunner::SetCustomAllocationForInputTensor(
    const char* input_name, const TfLiteCustomAllocation& allocation, int64_t flags) {
  const int index = input_index(input_name);
  return index < 0 ? kTfLiteError
                   : subgraph_.SetCustomAllocationForTensor(index, allocation, flags);
}

TfLiteStatus SignatureRunner::SetCustomAllocationForOutputTensor(
    const char* output_name, const TfLiteCustomAllocation& allocation, int64_t flags) {
  const int index = output_index(output_name);
  return index < 0 ? kTfLiteError
                   : subgraph_.SetCustomAllocationForTensor(index, allocation, flags);
}

TfLiteStatus SignatureRunner::ClearCustomAllocations() {
  twite::Graph& graph = subgraph_.graph();
  if (graph.custom_allocations.clear()) graph.is_ready = false;
  return kTfLiteOk;
}

TfLiteStatus SignatureRunner::SetInputBufferHandle(const char* input_name,
                                                   TfLiteBufferHandle buffer_handle,
                                                   TfLiteDelegate* delegate,
                                                   bool release_existing_buffer_handle) {
  return bind_handle(subgraph_, input_index(input_name), buffer_handle, delegate,
                     release_existing_buffer_handle);
}

TfLiteStatus SignatureRunner::SetOutputBufferHandle(const char* output_name,
                                                    TfLiteBufferHandle buffer_handle,
                                                    TfLiteDelegate* delegate,
                                                    bool release_existing_buffer_handle) {
  return bind_handle(subgraph_, output_index(output_name), buffer_handle, delegate,
                     release_existing_buffer_handle);
}

}  // namespace tflite::impl
