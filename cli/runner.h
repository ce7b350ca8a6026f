#pragma once

#include <memory>
#include <vector>

#include "array.h"
#include "commands.h"
#include "model_file.h"
#include "tensorflow/lite/interpreter.h"

namespace twite::cli {

// An interpreter whose failures are thrown as Error.
class Runner {
 public:
  explicit Runner(const Job& job);

  tflite::Interpreter& interpreter() { return *interpreter_; }

  // One array for each input, from the job's files.
  std::vector<Array> read_inputs(const Job& job) const;
  std::vector<Array> random_inputs() const;
  // Gives the inputs these shapes and contents, and allocates the tensors.
  void feed(const std::vector<Array>& inputs);
  void invoke() { model_.check(interpreter_->Invoke()); }

 private:
  ModelFile model_;
  std::unique_ptr<tflite::Interpreter> interpreter_;
};

}  // namespace twite::cli
