#pragma once

#include <cstdint>

#include "ir/backend.h"
#include "lower/region.h"
#include "runtime/graph.h"
#include "twite/profiling.h"

namespace twite::lower {

// Connects one run of a region to the interpreter's cancellation and to its profiler.
class RunMonitor final : public ir::Monitor {
 public:
  // A node that runs by itself is not `is_watched`: the runtime does both for it.
  RunMonitor(TfLiteContext* subgraph, const Region& region, bool is_watched)
      : graph_(Graph::of(subgraph)), region_(region), is_watched_(is_watched) {}

  bool should_stop() override {
    return is_watched_ && graph_.environment.cancellation.should_stop();
  }
  bool is_profiling() const override { return is_watched_ && graph_.active_profiler() != nullptr; }
  void begin(const ir::PassInfo& pass) override;
  void end() override;

 private:
  Graph& graph_;
  const Region& region_;
  bool is_watched_;
  StepInfo step_;
  tflite::Profiler* profiler_ = nullptr;  // That has the open event.
  uint32_t event_ = 0;
};

}  // namespace twite::lower
