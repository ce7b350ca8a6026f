#include "feed/runner.h"

#include <algorithm>

#include "common/error.h"
#include "common/messages.h"
#include "common/nodes.h"
#include "common/text.h"
#include "feed/inputs.h"
#include "feed/plugin.h"
#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/interpreter_builder.h"
#include "tensorflow/lite/kernels/register.h"
#include "twite/operator_traits.h"

namespace twite::cli {
namespace {

// Whether a run leaves something behind: in a variable, a table or a generator of random numbers.
bool keeps_state(const tflite::Subgraph& graph) {
  for (int i = 0; i < graph.tensors_size(); ++i) {
    if (graph.tensor(i)->is_variable || graph.tensor(i)->type == kTfLiteResource) return true;
  }
  for (int i = 0; i < graph.nodes_size(); ++i) {
    if (operator_traits(kernel_at(graph, i)).state != OperatorTraits::State::kNone) return true;
  }
  return false;
}

bool has_nodes(const TfLiteDelegate* delegate, const tflite::Interpreter& interpreter) {
  for (int i = 0; i < interpreter.subgraphs_size(); ++i) {
    for (const int node : interpreter.subgraph(i)->execution_plan()) {
      if (interpreter.node_and_registration(i, node)->first.delegate == delegate) return true;
    }
  }
  return false;
}

}  // namespace

TfLiteStatus resize_inputs(tflite::Interpreter& interpreter, const std::vector<Array>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].shape == shape_of(*interpreter.input_tensor(i))) continue;
    TF_LITE_ENSURE_STATUS(interpreter.ResizeInputTensor(interpreter.inputs()[i], inputs[i].shape));
  }
  return kTfLiteOk;
}

TfLiteStatus fill_inputs(tflite::Interpreter& interpreter, const std::vector<Array>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    TfLiteTensor* tensor = interpreter.input_tensor(i);
    const std::string& bytes = inputs[i].bytes;
    if (tensor->type == kTfLiteString)
      TF_LITE_ENSURE_STATUS(TfLiteTensorRealloc(bytes.size(), tensor));
    TF_LITE_ENSURE_STATUS(TfLiteTensorCopyFromBuffer(tensor, bytes.data(), bytes.size()));
  }
  return kTfLiteOk;
}

Runner::Runner(const Job& job)
    : job_(job), model_(job.model), description_(read_description(model_)) {
  build();
  for (int i = 0; i < interpreter_->subgraphs_size(); ++i) {
    keeps_state_ |= keeps_state(*interpreter_->subgraph(i));
  }
  for (size_t i = 0; i < interpreter_->inputs().size(); ++i) {
    const TfLiteTensor& tensor = *interpreter_->input_tensor(i);
    inputs_.push_back({tensor.type, shape_of(tensor), signature_of(tensor), tensor.bytes,
                       tensor.params, model_.metadata().inputs.at(i)});
    if (description_.ultralytics) {
      inputs_.back().pixel_divisor = UltralyticsDescription::kPixelDivisor;
    }
    inputs_.back().description_fault = description_.fault;
  }
}

void Runner::build() {
  interpreter_.reset();
  is_fresh_ = false;
  is_delegated_ = false;
  const tflite::ops::builtin::BuiltinOpResolver resolver;
  check(tflite::InterpreterBuilder(model_.get(), resolver)(&interpreter_, job_.threads));
  if (!job_.delegate.empty()) plugin_ = load_plugin(job_.delegate, job_.delegate_options);
  if (job_.uses_gpu) gpu_ = job_.gpu.build().create_delegate();
  is_fresh_ = true;
}

void Runner::check(TfLiteStatus status) {
  is_fresh_ &= status == kTfLiteOk;
  model_.check(status);
}

void Runner::start_afresh() {
  if (!is_fresh_) build();
}

std::optional<GpuStatistics> Runner::gpu() const {
  const GpuStatistics statistics = gpu_ ? gpu_statistics(gpu_.get()) : GpuStatistics();
  return statistics.backend == GpuBackend::kUnset ? std::nullopt : std::optional(statistics);
}

void Runner::refuse_file_count(const Job& job) const {
  std::string expected;
  for (const InputSpec& input : inputs_) {
    expected += (expected.empty() ? ": " : ", ") + describe(input.type, input.signature);
  }
  throw Error("got " + counted(job.inputs.size(), "input file") + ", but " + job.model + " takes " +
              std::to_string(inputs_.size()) + expected);
}

std::vector<Array> Runner::read_inputs(const Job& job) const {
  if (job.inputs.size() != inputs_.size()) refuse_file_count(job);
  std::vector<Array> arrays(inputs_.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    arrays[i] = read_input(job.inputs[i], inputs_[i], job).array;
  }
  return arrays;
}

std::vector<Array> Runner::random_inputs() const {
  std::vector<Array> arrays(inputs_.size());
  std::transform(inputs_.begin(), inputs_.end(), arrays.begin(), random_input);
  return arrays;
}

void Runner::prepare() {
  if (plugin_ && !is_delegated_) {
    check(interpreter_->ModifyGraphWithDelegate(plugin_.get()));
    if (!has_nodes(plugin_.get(), *interpreter_)) {
      warn(job_.delegate + " takes none of the model's operators");
    }
  }
  if (gpu_ && !is_delegated_) {
    check(interpreter_->ModifyGraphWithDelegate(gpu_.get()));
    if (!gpu()) warn("the GPU takes none of the model's operators");
  }
  is_delegated_ = plugin_ || gpu_;
  check(interpreter_->AllocateTensors());
}

void Runner::feed(const std::vector<Array>& inputs) {
  // A delegate may have compiled its nodes for the shapes that it saw.
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (is_delegated_ && inputs[i].shape != shape_of(*interpreter_->input_tensor(i))) build();
  }
  check(resize_inputs(*interpreter_, inputs));
  prepare();
  check(fill_inputs(*interpreter_, inputs));
}

void Runner::invoke() {
  is_fresh_ &= !keeps_state_;
  check(interpreter_->Invoke());
}

}  // namespace twite::cli
