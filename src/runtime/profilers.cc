#include "runtime/profilers.h"

#include <utility>

namespace twite {

void ProfilerSet::clear() {
  profilers_.clear();
  owned_.clear();
  open_events_.clear();
}

uint32_t ProfilerSet::BeginEvent(const char* tag, EventType type, int64_t first, int64_t second) {
  std::vector<uint32_t>& handles = open_events_[++last_handle_];
  for (Profiler* profiler : profilers_) {
    handles.push_back(profiler->BeginEvent(tag, type, first, second));
  }
  return last_handle_;
}

std::vector<uint32_t> ProfilerSet::take_handles(uint32_t handle) {
  auto event = open_events_.extract(handle);
  return event ? std::move(event.mapped()) : std::vector<uint32_t>();
}

void ProfilerSet::EndEvent(uint32_t handle) {
  const std::vector<uint32_t> handles = take_handles(handle);
  for (size_t i = 0; i < handles.size(); ++i) profilers_[i]->EndEvent(handles[i]);
}

void ProfilerSet::EndEvent(uint32_t handle, int64_t first, int64_t second) {
  const std::vector<uint32_t> handles = take_handles(handle);
  for (size_t i = 0; i < handles.size(); ++i) profilers_[i]->EndEvent(handles[i], first, second);
}

void ProfilerSet::AddEvent(const char* tag, EventType type, uint64_t metric, int64_t first,
                           int64_t second) {
  for (Profiler* profiler : profilers_) profiler->AddEvent(tag, type, metric, first, second);
}

void ProfilerSet::AddEventWithData(const char* tag, EventType type, const void* data) {
  for (Profiler* profiler : profilers_) profiler->AddEventWithData(tag, type, data);
}

uint32_t SubgraphProfiler::BeginEvent(const char* tag, EventType type, int64_t first,
                                      int64_t /*second*/) {
  return target().BeginEvent(tag, type, first, subgraph_);
}

void SubgraphProfiler::EndEvent(uint32_t handle) { target().EndEvent(handle); }

void SubgraphProfiler::EndEvent(uint32_t handle, int64_t first, int64_t second) {
  target().EndEvent(handle, first, second);
}

void SubgraphProfiler::AddEvent(const char* tag, EventType type, uint64_t metric, int64_t first,
                                int64_t /*second*/) {
  target().AddEvent(tag, type, metric, first, subgraph_);
}

void SubgraphProfiler::AddEventWithData(const char* tag, EventType type, const void* data) {
  target().AddEventWithData(tag, type, data);
}

}  // namespace twite
