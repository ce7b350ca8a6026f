#include "bench/reports.h"
#include "common/print.h"
#include "common/text.h"

namespace twite::cli {
namespace {

std::string duration(double seconds) {
  return seconds < 1e-3 ? fmt::format("{:.1f} us", seconds * 1e6)
                        : fmt::format("{:.2f} ms", seconds * 1e3);
}

// "CONV_2D#4 ADD#5", with the subgraph in front unless it is the main one.
std::string list_sources(const ProfiledStep& step) {
  std::string text = step.subgraph == 0 ? "" : fmt::format(" subgraph {}:", step.subgraph);
  for (size_t i = 0; i < step.operators.size(); ++i) {
    text += fmt::format(" {}#{}", step.operators[i], step.info.nodes[i]);
  }
  return printable(text);
}

void print_steps(const std::vector<ProfiledStep>& steps) {
  double total = 0;
  size_t width = 0;
  for (const ProfiledStep& step : steps) {
    total += step.seconds;
    width = std::max(width, printable(step.name).size());
  }
  print("\n{:>10} {:>6} {:>7} {:>7}  {:<{}}  {}\n", "time", "share", "GMAC/s", "of peak", "step",
        width, "operators");
  for (const ProfiledStep& step : steps) {
    print("{:>10} {:>5.1f}% ", duration(step.seconds), 100 * step.seconds / total);
    if (step.share_of_peak > 0) {
      print("{:>7.1f} {:>6.0f}%", step.multiply_adds / step.seconds / 1e9,
            100 * step.share_of_peak);
    } else if (step.multiply_adds > 0 && step.seconds > 0) {
      print("{:>7.1f} {:>7}", step.multiply_adds / step.seconds / 1e9, "-");
    } else {
      print("{:>7} {:>7}", "-", "-");
    }
    print("  {:<{}} {}\n", printable(step.name), width, list_sources(step));
  }
  print("{:>10} in {}\n", duration(total), counted(steps.size(), "step"));
}

}  // namespace

void print_report(const Measurements& measurements, const std::vector<ProfiledStep>& steps) {
  const auto row = [](const char* name, double seconds) {
    print("{:<12} {:>10}\n", name, duration(seconds));
  };
  print("{}: {} on {}, {}\n", printable(measurements.model),
        counted(measurements.runs.size(), "run"), counted(measurements.threads, "thread"),
        cpu_instruction_set());
  if (const std::optional<GpuStatistics>& gpu = measurements.gpu) {
    print("{} in {} through {} on {}\n", counted(gpu->kernels, "kernel"), precision_name(*gpu),
          backend_name(*gpu), printable(gpu->device));
  }
  row("load", measurements.load);
  row("first run", measurements.first_run);
  for (const auto& [name, percent] : kPercentiles)
    row(name, percentile(measurements.runs, percent));
  print("{:<12} {:>7.1f} MB\n", "peak memory", static_cast<double>(measurements.peak_bytes) / 1e6);
  if (!steps.empty()) print_steps(steps);
}

}  // namespace twite::cli
