// twite bench

#include <cstdio>
#include <cstdlib>

#include "bench/reports.h"
#include "commands.h"
#include "common/files.h"
#include "common/pending_file.h"
#include "common/write_guard.h"
#include "feed/job_options.h"
#include "feed/runner.h"

namespace twite::cli {
namespace {

struct BenchOptions {
  Job job;
  // Zero means as many as fit in `seconds`.
  int runs = 0;
  double seconds = 2;
  bool json = false;
  bool profile = false;
  std::string trace;
  bool overwrites = false;
};

// Lets the caches fill and the processor reach its speed.
constexpr double kWarmUpSeconds = 0.1;
constexpr size_t kMostProfiledRuns = 50;

template <class Work>
double seconds_for(const Work& work) {
  const double start = now();
  work();
  return now() - start;
}

std::vector<double> time_runs(Runner& runner, size_t at_least, double seconds) {
  std::vector<double> runs;
  const double deadline = now() + seconds;
  while (runs.size() < at_least || now() < deadline) {
    runs.push_back(seconds_for([&] { runner.invoke(); }));
  }
  std::sort(runs.begin(), runs.end());
  return runs;
}

// getrusage would count the memory of the process that started this one.
int64_t peak_resident_bytes() {
  const std::string_view key = "VmHWM:";
  const std::string status = read_file("/proc/self/status");
  const size_t at = status.find(key);
  return at == std::string::npos ? 0 : std::strtoll(&status[at + key.size()], nullptr, 10) * 1024;
}

void check_trace_path(const BenchOptions& options) {
  WriteGuard guard(options.overwrites);
  guard.protect(options.job.model);
  guard.protect(options.job.delegate);
  for (const std::string& input : options.job.inputs) guard.protect(input);
  guard.check(options.trace, "a trace", is_own_trace);
}

void bench(const BenchOptions& options) {
  check_trace_path(options);
  const Job& job = options.job;
  Measurements measurements = {job.model, job.threads};
  const double start = now();
  Runner runner(job);
  measurements.load = now() - start;
  {
    const auto inputs = job.inputs.empty() ? runner.random_inputs() : runner.read_inputs(job);
    measurements.load += seconds_for([&] { runner.feed(inputs); });
  }
  measurements.gpu = runner.gpu();
  measurements.first_run = seconds_for([&] { runner.invoke(); });
  time_runs(runner, 1, kWarmUpSeconds);
  // Before the list of times grows, which for a tiny model would outweigh the model.
  measurements.peak_bytes = peak_resident_bytes();
  measurements.runs =
      options.runs > 0 ? time_runs(runner, options.runs, 0) : time_runs(runner, 1, options.seconds);

  // In runs of their own, because watching the steps slows them.
  StepProfile recorded;
  if (options.profile || !options.trace.empty()) {
    const size_t runs = std::min(measurements.runs.size(), kMostProfiledRuns);
    recorded = profile_steps(runner.interpreter(), runs, [&] { runner.invoke(); });
    if (!runner.gpu()) compare_with_peak(recorded.steps, job.threads);
  }
  if (!options.trace.empty()) PendingFile(options.trace, json_trace(recorded)).commit();
  if (!options.profile) recorded.steps.clear();
  if (options.json) {
    std::fputs(json_report(measurements, recorded.steps).c_str(), stdout);
  } else {
    print_report(measurements, recorded.steps);
  }
}

}  // namespace

void add_bench(Command program) {
  auto [command, options] =
      program.add_command("bench", "Measure a model's speed and memory", bench);
  const Option seconds =
      command.option("--seconds", "S", options.seconds, "How long to measure (default 2)")
          .between(0.0, 86400.0);
  command.option("--runs", "N", options.runs, "Measure exactly this many runs instead")
      .between(1, 100'000'000)
      .excludes(seconds);
  command.flag("--profile", options.profile, "Also show the time of each step");
  command.option("--trace", "FILE", options.trace, "Write the steps as a timeline for Perfetto");
  command.flag("--overwrite", options.overwrites, "Also replace a file that twite did not make");
  command.flag("--json", options.json, "Print JSON");
  add_job(command, options.job, "As for run (default: random values)");
}

}  // namespace twite::cli
