#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <vector>

#include "tensorflow/lite/core/api/profiler.h"
#include "tensorflow/lite/profiling/profile_buffer.h"

namespace tflite::profiling {

// Keeps the events between StartProfiling and StopProfiling, other than those of telemetry and
// instrumentation. One thread at a time may use it.
class TWITE_API BufferedProfiler : public tflite::Profiler {
 public:
  // Unless it `grows`, it drops the events that follow the first `capacity`.
  explicit BufferedProfiler(uint32_t capacity = 1024, bool grows = false)
      : capacity_(grows ? kDropped : capacity) {}

  void StartProfiling() { is_on_ = true; }
  void StopProfiling() { is_on_ = false; }
  // Forgets the events, and stops.
  void Reset() {
    is_on_ = false;
    events_.clear();
  }

  // In the order that they began. They are valid until Reset.
  std::vector<const ProfileEvent*> GetProfileEvents() const {
    std::vector<const ProfileEvent*> events;
    events.reserve(events_.size());
    for (const ProfileEvent& event : events_) events.push_back(&event);
    return events;
  }

  using tflite::Profiler::AddEvent;
  using tflite::Profiler::BeginEvent;

  uint32_t BeginEvent(const char* tag, EventType type, int64_t metadata1,
                      int64_t metadata2) override {
    const bool is_wanted = is_on_ && type < EventType::GENERAL_RUNTIME_INSTRUMENTATION_EVENT;
    if (!is_wanted || events_.size() >= capacity_) return kDropped;
    events_.push_back({tag ? tag : "", now(), 0, type, metadata1, metadata2});
    return static_cast<uint32_t>(events_.size() - 1);
  }

  void EndEvent(uint32_t handle) override {
    if (handle >= events_.size()) return;
    events_[handle].elapsed_time = now() - events_[handle].begin_timestamp_us;
  }

  void EndEvent(uint32_t handle, int64_t metadata1, int64_t metadata2) override {
    if (handle >= events_.size()) return;
    EndEvent(handle);
    events_[handle].event_metadata = metadata1;
    events_[handle].extra_event_metadata = metadata2;
  }

  void AddEvent(const char* tag, EventType type, uint64_t elapsed_time, int64_t metadata1,
                int64_t metadata2) override {
    const uint32_t handle = BeginEvent(tag, type, metadata1, metadata2);
    if (handle != kDropped) events_[handle].elapsed_time = elapsed_time;
  }

 private:
  static constexpr uint32_t kDropped = UINT32_MAX;

  static uint64_t now() {
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::microseconds>(time).count();
  }

  uint32_t capacity_;
  bool is_on_ = false;
  std::deque<ProfileEvent> events_;
};

}  // namespace tflite::profiling
