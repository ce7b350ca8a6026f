// Runs one signature of a model, addressing its tensors by name. Interpreter::GetSignatureRunner
// gives one, and the interpreter owns it and shares its tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/core/subgraph.h"

namespace twite {
struct SignatureDescription;
}

namespace tflite {
namespace impl {

// An unknown name is reported, and gives null or kTfLiteError.
class TFL_CAPI_EXPORT SignatureRunner {
 public:
  TWITE_API SignatureRunner(const twite::SignatureDescription& signature, Subgraph& subgraph);

  TWITE_API const std::string& signature_key() const;
  size_t input_size() const { return input_names_.size(); }
  size_t output_size() const { return output_names_.size(); }

  // Sorted bytewise.
  const std::vector<const char*>& input_names() const { return input_names_; }
  const std::vector<const char*>& output_names() const { return output_names_; }
  // In the order of the subgraph's inputs and outputs.
  const std::vector<const char*>& subgraph_input_names() const { return subgraph_input_names_; }
  const std::vector<const char*>& subgraph_output_names() const { return subgraph_output_names_; }

  TWITE_API TfLiteTensor* input_tensor(const char* input_name);
  TWITE_API const TfLiteTensor* output_tensor(const char* output_name) const;

  // As in Interpreter, for this signature's subgraph.
  TWITE_API TfLiteStatus ResizeInputTensor(const char* input_name,
                                           const std::vector<int>& new_size);
  TWITE_API TfLiteStatus ResizeInputTensorStrict(const char* input_name,
                                                 const std::vector<int>& new_size);
  TWITE_API TfLiteStatus AllocateTensors();
  TWITE_API TfLiteStatus Invoke();
  TWITE_API TfLiteStatus Cancel();

  TWITE_API TfLiteStatus SetCustomAllocationForInputTensor(
      const char* input_name, const TfLiteCustomAllocation& allocation,
      int64_t flags = kTfLiteCustomAllocationFlagsNone);
  TWITE_API TfLiteStatus SetCustomAllocationForOutputTensor(
      const char* output_name, const TfLiteCustomAllocation& allocation,
      int64_t flags = kTfLiteCustomAllocationFlagsNone);
  // Gives those tensors back to the runtime. AllocateTensors must follow.
  TWITE_API TfLiteStatus ClearCustomAllocations();

  TWITE_API TfLiteStatus SetInputBufferHandle(const char* input_name,
                                              TfLiteBufferHandle buffer_handle,
                                              TfLiteDelegate* delegate,
                                              bool release_existing_buffer_handle = true);
  TWITE_API TfLiteStatus SetOutputBufferHandle(const char* output_name,
                                               TfLiteBufferHandle buffer_handle,
                                               TfLiteDelegate* delegate,
                                               bool release_existing_buffer_handle = true);
  void SetAllowBufferHandleOutput(bool allow) { allow_buffer_handle_output_ = allow; }

 private:
  // -1 for an unknown name.
  TWITE_API int input_index(const char* name) const;
  TWITE_API int output_index(const char* name) const;

  const twite::SignatureDescription& signature_;
  Subgraph& subgraph_;
  std::vector<const char*> input_names_;
  std::vector<const char*> output_names_;
  std::vector<const char*> subgraph_input_names_;
  std::vector<const char*> subgraph_output_names_;
  bool allow_buffer_handle_output_ = false;
};

}  // namespace impl

using SignatureRunner = impl::SignatureRunner;

}  // namespace tflite
