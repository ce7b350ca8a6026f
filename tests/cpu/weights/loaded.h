#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cpu/harness/agreement.h"
#include "cpu/weights/request.h"
#include "lower/delegates/cpu_delegate.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/model_builder.h"

namespace twite::testing {

// An interpreter with a delegate of its own. It throws where the interpreter fails.
class Loaded {
 public:
  Loaded(std::unique_ptr<tflite::FlatBufferModel> model,
         const lower::CpuDelegate::Options& options);
  Loaded(const std::string& model, const lower::CpuDelegate::Options& options);

  tflite::Interpreter& interpreter() { return *interpreter_; }
  std::vector<Array> run(const std::vector<Array>& inputs);

 private:
  std::unique_ptr<tflite::FlatBufferModel> model_;
  lower::CpuDelegate delegate_;
  std::unique_ptr<tflite::Interpreter> interpreter_;
};

// Shows which packed weights a delegate asks for, and holds none of them.
class WeightWatcher {
 public:
  struct Seen {
    cpu::WeightForm form;
    ElementType filter_type;
    const std::byte* address;
    std::weak_ptr<const std::byte> bytes;
    Digest key;
  };

  // For Delegate::Options. The watcher outlives the delegate.
  cpu::WeightObserver observer();

  std::vector<const std::byte*> addresses() const;

  std::vector<Seen> seen;  // With one thread, in the order of the nodes.

 private:
  std::mutex mutex_;
};

::testing::AssertionResult runs_right(Loaded& loaded, const std::string& model,
                                      const std::vector<Array>& inputs);

}  // namespace twite::testing
