#include <cmath>

#include "bench/reports.h"
#include "common/json.h"

namespace twite::cli {
namespace {

Json with_sources(Json json, const ProfiledStep& step) {
  return json.set("subgraph", step.subgraph)
      .set("nodes", step.info.nodes)
      .set("operators", step.operators);
}

Json gpu_json(const GpuStatistics& gpu) {
  return Json::object({{"backend", backend_name(gpu)},
                       {"device", gpu.device},
                       {"precision", precision_name(gpu)},
                       {"kernels", gpu.kernels},
                       {"programs_compiled", gpu.programs_compiled},
                       {"programs_loaded", gpu.programs_loaded},
                       {"variants_timed", gpu.variants_timed},
                       {"memory_bytes", gpu.constant_bytes + gpu.activation_bytes}});
}

Json steps_json(const std::vector<ProfiledStep>& steps) {
  Json list = Json::array();
  for (const ProfiledStep& step : steps) {
    const Json timing = Json::object({{"name", step.name},
                                      {"ms", step.seconds * 1e3},
                                      {"multiply_adds", std::llround(step.multiply_adds)},
                                      {"share_of_peak", step.share_of_peak}});
    list.push(with_sources(timing, step));
  }
  return list;
}

}  // namespace

std::string json_report(const Measurements& measurements, const std::vector<ProfiledStep>& steps) {
  Json report = Json::object({
      {"model", measurements.model},
      {"threads", measurements.threads},
      {"instruction_set", cpu_instruction_set()},
      {"runs", measurements.runs.size()},
      {"load_ms", measurements.load * 1e3},
      {"first_run_ms", measurements.first_run * 1e3},
      {"peak_memory_bytes", measurements.peak_bytes},
  });
  if (measurements.gpu) report.set("gpu", gpu_json(*measurements.gpu));
  Json percentiles = Json::object();
  for (const auto& [name, percent] : kPercentiles) {
    percentiles.set(name, percentile(measurements.runs, percent) * 1e3);
  }
  report.set("run_ms", percentiles);
  if (!steps.empty()) report.set("steps", steps_json(steps));
  return report.dump();
}

std::string json_trace(const StepProfile& profile) {
  double origin = HUGE_VAL;
  for (const ProfiledCall& span : profile.calls) origin = std::min(origin, span.start);
  Json events = Json::array();
  for (const ProfiledCall& span : profile.calls) {
    const ProfiledStep& step = profile.steps[span.step];
    events.push(Json::object({{"name", step.name},
                              {"ph", "X"},
                              {"ts", (span.start - origin) * 1e6},
                              {"dur", span.seconds * 1e6},
                              {"pid", 1},
                              {"tid", 1},
                              {"args", with_sources(Json::object(), step)}}));
  }
  return Json::object()
      .set("otherData", Json::object({{"producer", "twite"}}))
      .set("traceEvents", std::move(events))
      .dump(Json::kOneLine);
}

bool is_own_trace(std::string_view start) {
  return start.starts_with(R"({"otherData":{"producer":"twite"})");
}

}  // namespace twite::cli
