#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/session/arguments.h"
#include "api/session/survey.h"
#include "base/status.h"
#include "twite/error_collector.h"
#include "twite/session.h"

namespace twite::session {

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

// One of a session's interpreters. One thread at a time uses it.
class Worker {
 public:
  // The model and the resolver of `options` outlive it. It is not yet allocated.
  static Result<std::unique_ptr<Worker>> create(const tflite::impl::FlatBufferModel& model,
                                                const SessionOptions& options);

  tflite::Interpreter& interpreter() { return *interpreter_; }
  // Empty unless the GPU has taken a node.
  std::optional<GpuStatistics> gpu() const;

  // Allocates for the shapes that the model declares. Where those are open, they are only a guess,
  // which need not work.
  Status warm_up(const Route& route);

  // Resizes and allocates if it must, and writes the inputs. The state stays as it was.
  Status feed(const Route& route, const std::vector<Argument>& arguments);
  // It is cancelled by `deadline`, or by the limit on seconds.
  Status invoke(const Route& route, Deadline deadline);
  Result<std::vector<SessionOutput>> collect(const Route& route, bool dequantizes);

 private:
  struct SavedVariable {
    int subgraph;
    int tensor;
    std::string bytes;
  };

  bool needs_allocating(const Route& route, const std::vector<Argument>& arguments);
  void save_variables();
  Status restore_variables();
  TfLiteStatus prepare(const Route& route, const std::vector<Argument>& arguments);
  // A failure carries what was reported since the last check.
  Status check(TfLiteStatus status);

  ErrorCollector errors_;
  std::shared_ptr<TfLiteDelegate> gpu_;
  bool awaits_gpu_ = false;
  bool has_written_state_ = false;
  bool is_state_half_written_ = false;
  // Allocating zeroes the variable tensors. Their values wait here until it has succeeded.
  std::vector<SavedVariable> saved_;
  std::unique_ptr<tflite::Interpreter> interpreter_;
};

}  // namespace twite::session
