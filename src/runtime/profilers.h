// The path from an event to the application's profilers.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "tensorflow/lite/core/api/profiler.h"

namespace twite {

// Passes each event to all of an interpreter's profilers.
class ProfilerSet final : public tflite::Profiler {
 public:
  void add(tflite::Profiler* profiler) { profilers_.push_back(profiler); }
  void keep(std::unique_ptr<tflite::Profiler> profiler) { owned_.push_back(std::move(profiler)); }
  void clear();

  // Where events go: nowhere, to the only profiler, or to this set.
  tflite::Profiler* target() {
    return profilers_.empty() ? nullptr : profilers_.size() == 1 ? profilers_[0] : this;
  }

  uint32_t BeginEvent(const char* tag, EventType type, int64_t first, int64_t second) override;
  void EndEvent(uint32_t handle) override;
  void EndEvent(uint32_t handle, int64_t first, int64_t second) override;
  void AddEvent(const char* tag, EventType type, uint64_t metric, int64_t first,
                int64_t second) override;
  void AddEventWithData(const char* tag, EventType type, const void* data) override;

 private:
  std::vector<uint32_t> take_handles(uint32_t handle);

  std::vector<tflite::Profiler*> profilers_;
  std::vector<std::unique_ptr<tflite::Profiler>> owned_;
  std::map<uint32_t, std::vector<uint32_t>> open_events_;  // Each profiler's own handle.
  uint32_t last_handle_ = 0;
};

// What `context->profiler` points at: it makes the subgraph's index the second metadata.
class SubgraphProfiler final : public tflite::Profiler {
 public:
  SubgraphProfiler(ProfilerSet& profilers, int subgraph)
      : profilers_(profilers), subgraph_(subgraph) {}

  uint32_t BeginEvent(const char* tag, EventType type, int64_t first, int64_t second) override;
  void EndEvent(uint32_t handle) override;
  void EndEvent(uint32_t handle, int64_t first, int64_t second) override;
  void AddEvent(const char* tag, EventType type, uint64_t metric, int64_t first,
                int64_t second) override;
  void AddEventWithData(const char* tag, EventType type, const void* data) override;

 private:
  // An empty set swallows events, so a pointer that a delegate has kept stays safe.
  tflite::Profiler& target() {
    tflite::Profiler* profiler = profilers_.target();
    return profiler ? *profiler : profilers_;
  }

  ProfilerSet& profilers_;
  int subgraph_;
};

}  // namespace twite
