#include "api/session/worker.h"

#include "api/session/transfer.h"
#include "runtime/environment.h"
#include "runtime/int_array.h"
#include "runtime/services.h"
#include "tensorflow/lite/interpreter_builder.h"

namespace twite::session {
namespace {

bool has_passed(void* deadline) {
  return Clock::now() >= *static_cast<Clock::time_point*>(deadline);
}

}  // namespace

Result<std::unique_ptr<Worker>> Worker::create(const tflite::impl::FlatBufferModel& model,
                                               const SessionOptions& options) {
  auto worker = std::make_unique<Worker>();
  tflite::InterpreterOptions limited;
  limited.SetLimits(options.limits);
  tflite::InterpreterBuilder builder(model.GetModel(), *options.resolver, &worker->errors_,
                                     &limited, model.allocation());
  TWITE_TRY(worker->check(builder(&worker->interpreter_, options.threads)));
  if (options.gpu) {
    worker->gpu_ = options.gpu->create_delegate();
    TWITE_REQUIRE_OR(worker->gpu_ != nullptr,
                     exhausted("There is no memory for the GPU delegate."));
    worker->awaits_gpu_ = true;
  }
  return worker;
}

std::optional<GpuStatistics> Worker::gpu() const {
  if (!gpu_) return std::nullopt;
  GpuStatistics statistics = gpu_statistics(gpu_.get());
  if (statistics.backend == GpuBackend::kUnset) return std::nullopt;
  return statistics;
}

Status Worker::warm_up(const Route& route) {
  const TfLiteStatus status = prepare(route, {});
  return check(status == kTfLiteError && has_open_dimension(route.signature) ? kTfLiteOk : status);
}

Status Worker::feed(const Route& route, const std::vector<Argument>& arguments) {
  TWITE_REQUIRE(!is_state_half_written_,
                "An earlier run stopped halfway through changing the model's state. Call reset().");
  if (needs_allocating(route, arguments)) {
    if (has_written_state_ && saved_.empty()) save_variables();
    TWITE_TRY(check(prepare(route, arguments)));
  }
  TWITE_TRY(restore_variables());
  tflite::Subgraph& subgraph = *interpreter_->subgraph(route.subgraph);
  for (size_t i = 0; i < arguments.size(); ++i) {
    TWITE_TRY(write_input(arguments[i].input, *subgraph.tensor(route.inputs[i])));
  }
  return {};
}

Status Worker::invoke(const Route& route, Deadline deadline) {
  if (deadline) interpreter_->SetCancellationFunction(&*deadline, has_passed);
  TfLiteStatus status = kTfLiteError;
  if (route.subgraph == 0) {
    status = interpreter_->Invoke();
  } else if (auto* runner = interpreter_->GetSignatureRunner(route.signature.key.c_str())) {
    status = runner->Invoke();
  }
  if (deadline) interpreter_->SetCancellationFunction(nullptr, nullptr);
  // As in TensorFlow Lite, a run that the function has stopped gives a plain error.
  if (status != kTfLiteOk && interpreter_->environment().cancellation.has_stopped())
    status = kTfLiteCancelled;
  if (route.state_use == StateUse::kWrites) {
    has_written_state_ = true;
    is_state_half_written_ = status != kTfLiteOk;
  }
  return check(status);
}

Result<std::vector<SessionOutput>> Worker::collect(const Route& route, bool dequantizes) {
  tflite::Subgraph& subgraph = *interpreter_->subgraph(route.subgraph);
  std::vector<SessionOutput> outputs(route.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    TWITE_ASSIGN(outputs[i], read_output(*subgraph.tensor(route.outputs[i]), dequantizes));
  }
  return outputs;
}

bool Worker::needs_allocating(const Route& route, const std::vector<Argument>& arguments) {
  const tflite::Subgraph& subgraph = *interpreter_->subgraph(route.subgraph);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!same_ints(ints_of(subgraph.tensor(route.inputs[i])->dims), arguments[i].shape))
      return true;
  }
  return awaits_gpu_ || !is_ready(subgraph);
}

void Worker::save_variables() {
  std::vector<SavedVariable> saved;
  for (int index = 0; index < interpreter_->subgraphs_size(); ++index) {
    const tflite::Subgraph& subgraph = *interpreter_->subgraph(index);
    for (int i = 0; i < subgraph.tensors_size(); ++i) {
      const TfLiteTensor& tensor = *subgraph.tensor(i);
      if (tensor.is_variable && tensor.data.raw)
        saved.push_back({index, i, {tensor.data.raw, tensor.bytes}});
    }
  }
  saved_ = std::move(saved);
}

Status Worker::restore_variables() {
  for (const SavedVariable& saved : saved_) {
    const TfLiteTensor& tensor = *interpreter_->subgraph(saved.subgraph)->tensor(saved.tensor);
    TWITE_REQUIRE(tensor.data.raw && tensor.bytes == saved.bytes.size(),
                  "The state in '{}' does not fit these shapes. Call reset() to change to them.",
                  tensor.name);
    saved.bytes.copy(tensor.data.raw, tensor.bytes);
  }
  saved_.clear();
  return {};
}

TfLiteStatus Worker::prepare(const Route& route, const std::vector<Argument>& arguments) {
  tflite::Subgraph& subgraph = *interpreter_->subgraph(route.subgraph);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (same_ints(ints_of(subgraph.tensor(route.inputs[i])->dims), arguments[i].shape)) continue;
    TF_LITE_ENSURE_STATUS(subgraph.ResizeInputTensor(route.inputs[i], arguments[i].shape));
  }
  if (awaits_gpu_) {
    // The GPU needs shapes that work, which is why it has waited.
    const TfLiteStatus status = interpreter_->ModifyGraphWithDelegate(gpu_.get());
    if (status != kTfLiteOk && status != kTfLiteApplicationError) return status;
    awaits_gpu_ = false;
  }
  if (route.subgraph == 0) return interpreter_->AllocateTensors();
  tflite::SignatureRunner* runner = interpreter_->GetSignatureRunner(route.signature.key.c_str());
  return runner ? runner->AllocateTensors() : kTfLiteError;
}

Status Worker::check(TfLiteStatus status) {
  const std::string reports = errors_.take();
  if (status == kTfLiteOk) return {};
  // The interpreter's API passes on no more of a failure's kind than this.
  const ErrorKind kind = status == kTfLiteCancelled       ? ErrorKind::kCancelled
                         : status == kTfLiteUnresolvedOps ? ErrorKind::kUnsupported
                                                          : ErrorKind::kInvalid;
  if (!reports.empty()) return Status::failure(kind, "{}", {reports});
  return Status::failure(kind, "The interpreter failed with status {}.",
                         {static_cast<int>(status)});
}

}  // namespace twite::session
