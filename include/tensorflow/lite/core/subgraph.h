// One graph of a model: the main one, one behind a signature, or a body that control flow calls.
// Members that Interpreter has too mean the same as there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/lite/c/common.h"

namespace twite {
struct Environment;
struct Graph;
}  // namespace twite

namespace tflite {

class Allocation;
class ErrorReporter;
class InterpreterOptions;
class Profiler;

// `TfLiteContext::impl_` points at the Subgraph that owns the context.
class TFL_CAPI_EXPORT Subgraph {
 public:
  // Subgraphs come from an Interpreter.
  Subgraph(twite::Environment& environment, int index);
  Subgraph(const Subgraph&) = delete;
  Subgraph& operator=(const Subgraph&) = delete;
  ~Subgraph();

  // ---- Running ----

  // Each is refused while the subgraph is itself running, so a model cannot recurse.
  TfLiteStatus AllocateTensors();
  TfLiteStatus Invoke();
  TfLiteStatus ResizeInputTensor(int tensor_index, const std::vector<int>& dims);
  TfLiteStatus ResizeInputTensorStrict(int tensor_index, const std::vector<int>& dims);
  TfLiteStatus ReleaseNonPersistentMemory();

  TfLiteStatus ResetVariableTensors();
  TfLiteStatus EnsureTensorDataIsReadable(int tensor_index);
  TfLiteStatus SetCustomAllocationForTensor(int tensor_index,
                                            const TfLiteCustomAllocation& allocation,
                                            int64_t flags = kTfLiteCustomAllocationFlagsNone);

  // After AllocateTensors: whether some shape is known only during Invoke.
  bool HasDynamicTensors() const;
  // Whether delegates run every node.
  bool IsFullyDelegated() const;

  // ---- Structure ----

  const std::vector<int>& inputs() const;
  const std::vector<int>& outputs() const;
  const std::vector<int>& variables() const;
  const std::vector<int>& execution_plan() const;
  size_t tensors_size() const;
  size_t nodes_size() const;

  // Null for a bad index.
  TfLiteTensor* tensor(int tensor_index);
  const TfLiteTensor* tensor(int tensor_index) const;
  const std::pair<TfLiteNode, TfLiteRegistration>* node_and_registration(int node_index) const;

  TfLiteContext* context();
  const TfLiteContext* context() const;
  ErrorReporter* error_reporter() const;
  Profiler* GetProfiler();
  const InterpreterOptions* GetOptions() const;
  // The bytes of the model, or null if the builder was not told of them.
  const Allocation* allocation() const;

  const std::string& GetName() const;
  void SetName(const char* name);
  int GetSubgraphIndex() const;
  // All subgraphs of the interpreter.
  std::vector<std::unique_ptr<Subgraph>>* GetSubgraphs();

  // Delegates pass over a subgraph that is marked. Subgraph 0 cannot be.
  bool IsDelegationSkippable() const;
  TfLiteStatus MarkSubgraphAsDelegationSkippable(int subgraph_index);

  // ---- Building by hand ----

  TfLiteStatus AddTensors(int tensors_to_add, int* first_new_tensor_index = nullptr);
  TfLiteStatus SetInputs(std::vector<int> inputs);
  TfLiteStatus SetOutputs(std::vector<int> outputs);
  TfLiteStatus SetVariables(std::vector<int> variables);

  TfLiteStatus AddNodeWithParameters(const std::vector<int>& inputs,
                                     const std::vector<int>& outputs,
                                     const std::vector<int>& intermediates, const char* init_data,
                                     size_t init_data_size, void* builtin_data,
                                     const TfLiteRegistration* registration,
                                     int* node_index = nullptr);
  TfLiteStatus AddNodeWithParameters(const std::vector<int>& inputs,
                                     const std::vector<int>& outputs, const char* init_data,
                                     size_t init_data_size, void* builtin_data,
                                     const TfLiteRegistration* registration,
                                     int* node_index = nullptr) {
    return AddNodeWithParameters(inputs, outputs, {}, init_data, init_data_size, builtin_data,
                                 registration, node_index);
  }

  // These take over `quantization` and `sparsity`, on failure too.
  TfLiteStatus SetTensorParametersReadOnly(int tensor_index, TfLiteType type, const char* name,
                                           const std::vector<int>& dims,
                                           TfLiteQuantization quantization, const char* buffer,
                                           size_t bytes, const Allocation* allocation = nullptr,
                                           TfLiteSparsity* sparsity = nullptr);
  TfLiteStatus SetTensorParametersReadWrite(int tensor_index, TfLiteType type, const char* name,
                                            const std::vector<int>& dims,
                                            TfLiteQuantization quantization,
                                            bool is_variable = false,
                                            const std::vector<int>& dims_signature = {});

  // The state behind this class. Its type is not public.
  twite::Graph& graph() const { return *graph_; }

 private:
  std::unique_ptr<twite::Graph> graph_;
};

}  // namespace tflite
