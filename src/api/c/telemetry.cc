#include "api/c/telemetry.h"

namespace twite {
namespace {

using EventType = tflite::Profiler::EventType;

constexpr uint32_t kUnreportedEvent = UINT32_MAX;
constexpr uint64_t kFromInterpreter = uint64_t{1} << 32;

bool is_operator(EventType type) {
  return type == EventType::OPERATOR_INVOKE_EVENT ||
         type == EventType::DELEGATE_OPERATOR_INVOKE_EVENT ||
         type == EventType::DELEGATE_PROFILED_OPERATOR_INVOKE_EVENT;
}

template <class Callback, class... Arguments>
void notify(TfLiteTelemetryProfilerStruct* profiler, Callback callback, Arguments... arguments) {
  if (callback != nullptr) callback(profiler, arguments...);
}

}  // namespace

TfLiteStatus Telemetry::report(const char* call, TfLiteStatus status) const {
  if (callbacks_ != nullptr) {
    notify(callbacks_, callbacks_->ReportTelemetryEvent, call, kFromInterpreter | status);
  }
  return status;
}

uint32_t Telemetry::BeginEvent(const char* tag, EventType type, int64_t node, int64_t subgraph) {
  if (!is_operator(type) || !callbacks_->ReportBeginOpInvokeEvent) return kUnreportedEvent;
  return callbacks_->ReportBeginOpInvokeEvent(callbacks_, tag, node, subgraph);
}

void Telemetry::EndEvent(uint32_t handle) {
  if (handle != kUnreportedEvent) notify(callbacks_, callbacks_->ReportEndOpInvokeEvent, handle);
}

void Telemetry::AddEvent(const char* tag, EventType type, uint64_t metric, int64_t node,
                         int64_t subgraph) {
  if (is_operator(type)) {
    notify(callbacks_, callbacks_->ReportOpInvokeEvent, tag, metric, node, subgraph);
  } else if (type == EventType::TELEMETRY_EVENT || type == EventType::TELEMETRY_DELEGATE_EVENT) {
    if (node < 0) {
      notify(callbacks_, callbacks_->ReportTelemetryEvent, tag, metric);
    } else {
      notify(callbacks_, callbacks_->ReportTelemetryOpEvent, tag, node, subgraph, metric);
    }
  }
}

void Telemetry::AddEventWithData(const char* tag, EventType type, const void* data) {
  if (type == EventType::TELEMETRY_REPORT_SETTINGS ||
      type == EventType::TELEMETRY_DELEGATE_REPORT_SETTINGS) {
    notify(callbacks_, callbacks_->ReportSettings, tag,
           static_cast<const TfLiteTelemetrySettings*>(data));
  }
}

}  // namespace twite
