#include "lower/run_monitor.h"

#include <algorithm>
#include <utility>

namespace twite::lower {

// An event names nodes of one subgraph. A pass that reaches into a callee goes by its first node.
void RunMonitor::begin(const ir::PassInfo& pass) {
  constexpr auto kEvent = tflite::Profiler::EventType::DELEGATE_OPERATOR_INVOKE_EVENT;
  TfLiteContext* subgraph =
      pass.sources.empty() ? &graph_.context : region_.nodes[pass.sources[0]].origin.subgraph;
  step_ = {
      {}, pass.multiply_adds, pass.multiplies_integers ? Arithmetic::kInt8 : Arithmetic::kFloat32};
  for (const int source : pass.sources) {
    const Origin& origin = region_.nodes[source].origin;
    if (origin.subgraph == subgraph) step_.nodes.push_back(origin.index);
  }
  std::sort(step_.nodes.begin(), step_.nodes.end());
  step_.nodes.erase(std::unique(step_.nodes.begin(), step_.nodes.end()), step_.nodes.end());

  const Graph& home = Graph::of(subgraph);
  profiler_ = home.active_profiler();
  if (profiler_ == nullptr) return;
  profiler_->AddEventWithData(pass.name.c_str(), kEvent, &step_);
  event_ = profiler_->BeginEvent(pass.name.c_str(), kEvent,
                                 step_.nodes.empty() ? kNone : step_.nodes[0], home.index);
}

void RunMonitor::end() {
  if (profiler_) std::exchange(profiler_, nullptr)->EndEvent(event_);
}

}  // namespace twite::lower
