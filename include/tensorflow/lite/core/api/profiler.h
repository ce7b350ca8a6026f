// The interface through which an interpreter and its delegates report what they are running.
#pragma once

#include <cstdint>

#include "tensorflow/lite/c/c_api_types.h"

namespace tflite {

class TFL_CAPI_EXPORT Profiler {
 public:
  enum class EventType {
    DEFAULT = 1,
    // A node. The tag is the operator's name; the metadata are the node and subgraph indices.
    OPERATOR_INVOKE_EVENT = 2,
    // A step inside a delegate's node, which has an event of its own.
    DELEGATE_OPERATOR_INVOKE_EVENT = 4,
    // A step inside a delegate's node that has none.
    DELEGATE_PROFILED_OPERATOR_INVOKE_EVENT = 8,
    GENERAL_RUNTIME_INSTRUMENTATION_EVENT = 16,
    TELEMETRY_EVENT = 32,
    TELEMETRY_REPORT_SETTINGS = 64,
    TELEMETRY_DELEGATE_EVENT = 128,
    TELEMETRY_DELEGATE_REPORT_SETTINGS = 256,
  };

  virtual ~Profiler() = default;

  // Returns the handle that ends the event.
  virtual uint32_t BeginEvent(const char* tag, EventType event_type, int64_t event_metadata1,
                              int64_t event_metadata2) = 0;
  uint32_t BeginEvent(const char* tag, EventType event_type, int64_t event_metadata) {
    return BeginEvent(tag, event_type, event_metadata, 0);
  }

  virtual void EndEvent(uint32_t event_handle) = 0;
  // For metadata that is known only at the end.
  virtual void EndEvent(uint32_t event_handle, int64_t /*event_metadata1*/,
                        int64_t /*event_metadata2*/) {
    EndEvent(event_handle);
  }

  // An event that was measured elsewhere. For an operator, `metric` is in microseconds.
  virtual void AddEvent(const char* /*tag*/, EventType /*event_type*/, uint64_t /*metric*/,
                        int64_t /*event_metadata1*/, int64_t /*event_metadata2*/) {}
  void AddEvent(const char* tag, EventType event_type, uint64_t metric, int64_t event_metadata) {
    AddEvent(tag, event_type, metric, event_metadata, 0);
  }

  // An event whose type says what `data` points at.
  virtual void AddEventWithData(const char* /*tag*/, EventType /*event_type*/,
                                const void* /*data*/) {}
};

// An event that lasts as long as this object. The profiler may be null.
class TWITE_API ScopedProfile {
 public:
  ScopedProfile(Profiler* profiler, const char* tag,
                Profiler::EventType event_type = Profiler::EventType::DEFAULT,
                int64_t event_metadata = 0)
      : profiler_(profiler),
        handle_(profiler ? profiler->BeginEvent(tag, event_type, event_metadata) : 0) {}
  ScopedProfile(const ScopedProfile&) = delete;
  ScopedProfile& operator=(const ScopedProfile&) = delete;
  ~ScopedProfile() {
    if (profiler_) profiler_->EndEvent(handle_);
  }

 private:
  Profiler* profiler_;
  uint32_t handle_;
};

}  // namespace tflite
