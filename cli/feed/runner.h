#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "feed/input_spec.h"
#include "feed/job.h"
#include "model_description.h"
#include "model_file.h"
#include "tensorflow/lite/interpreter.h"
#include "twite/gpu.h"

namespace twite::cli {

// Give the inputs the arrays' shapes, and once they are allocated, the arrays' contents.
TfLiteStatus resize_inputs(tflite::Interpreter& interpreter, const std::vector<Array>& inputs);
TfLiteStatus fill_inputs(tflite::Interpreter& interpreter, const std::vector<Array>& inputs);

// An interpreter whose failures are thrown as Error.
class Runner {
 public:
  explicit Runner(const Job& job);

  ModelFile& model() { return model_; }
  const ModelFile& model() const { return model_; }
  const ModelDescription& description() const { return description_; }
  const std::vector<InputSpec>& inputs() const { return inputs_; }
  // `feed` and `start_afresh` may replace it.
  tflite::Interpreter& interpreter() { return *interpreter_; }
  // Nothing unless the GPU has taken nodes.
  std::optional<GpuStatistics> gpu() const;

  // One array for each input, from the job's files.
  std::vector<Array> read_inputs(const Job& job) const;
  std::vector<Array> random_inputs() const;
  // Throws the error for a job with a wrong number of files, which lists the inputs.
  [[noreturn]] void refuse_file_count(const Job& job) const;

  // Hands the delegates their nodes and allocates the tensors, for the present shapes.
  void prepare();
  // Gives the inputs these shapes, prepares, and gives them these contents.
  void feed(const std::vector<Array>& inputs);
  void invoke();
  // Makes the next run independent of all before it, even of one that failed.
  void start_afresh();

 private:
  void build();
  void check(TfLiteStatus status);

  Job job_;
  ModelFile model_;
  ModelDescription description_;
  std::vector<InputSpec> inputs_;
  bool keeps_state_ = false;
  // The rest is about the present interpreter.
  bool is_delegated_ = false;
  bool is_fresh_ = true;
  std::shared_ptr<TfLiteDelegate> plugin_;
  std::shared_ptr<TfLiteDelegate> gpu_;
  std::unique_ptr<tflite::Interpreter> interpreter_;
};

}  // namespace twite::cli
