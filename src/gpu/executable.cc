#include "gpu/executable.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "gpu/driver.h"
#include "gpu/tuner.h"

namespace twite::gpu {

Result<std::unique_ptr<Executable>> Executable::build(Device& device, Plan plan,
                                                      const Settings& settings,
                                                      GpuStatistics& statistics) {
  std::optional<CacheFile> file;
  if (!settings.cache_directory.empty()) file.emplace(plan, device.info(), settings);
  std::unique_ptr<Executable> executable(new Executable(device, std::move(plan)));
  std::optional<CacheEntry> stored = file ? file->load() : std::nullopt;
  const bool is_hit = stored && executable->suits(*stored);
  CacheEntry entry = is_hit ? std::move(*stored) : CacheEntry();

  const std::lock_guard lock(device);
  TWITE_TRY(executable->allocate(statistics));
  Launcher launcher(device, executable->buffers_, std::move(entry.binaries), statistics);
  if (!is_hit) entry.tilings = choose_tilings(executable->plan_.kernels, settings.tuning, launcher);
  TWITE_TRY(executable->bind(entry.tilings, launcher));

  const auto is_stored = [&](const BoundKernel& kernel) {
    return launcher.is_stored(kernel.program);
  };
  if (file && !std::all_of(executable->kernels_.begin(), executable->kernels_.end(), is_stored)) {
    TWITE_TRY(executable->store(std::move(entry.tilings), *file));
  }
  statistics.kernels += static_cast<int>(executable->kernels_.size());
  return executable;
}

// One lock for all, since taking it may switch contexts.
Executable::~Executable() {
  if (drivers_are_inherited()) return;
  const std::lock_guard lock(device_);
  kernels_.clear();
  buffers_.clear();
}

Status Executable::allocate(GpuStatistics& statistics) {
  for (PlannedBuffer& planned : plan_.buffers) {
    const std::vector<std::byte> contents = std::move(planned.contents);
    TWITE_ASSIGN(buffers_.emplace_back(),
                 device_.allocate(planned.bytes, contents.empty() ? nullptr : contents.data()));
    (contents.empty() ? statistics.activation_bytes : statistics.constant_bytes) += planned.bytes;
  }
  return {};
}

bool Executable::suits(const CacheEntry& entry) const {
  const auto exists = [&](uint8_t tiling, const Kernel& kernel) {
    return tiling < tilings_of(kernel, device_.info()).size();
  };
  return std::equal(entry.tilings.begin(), entry.tilings.end(), plan_.kernels.begin(),
                    plan_.kernels.end(), exists);
}

Status Executable::bind(std::span<uint8_t> choices, Launcher& launcher) {
  for (size_t i = 0; i < choices.size(); ++i) {
    const Kernel& kernel = plan_.kernels[i];
    const std::vector<Tiling> tilings = tilings_of(kernel, device_.info());
    Result<BoundKernel> bound = launcher.bind(kernel, tilings[choices[i]]);
    for (size_t tried = 1; !bound.ok() && tried < tilings.size(); ++tried) {
      choices[i] = (choices[i] + 1) % tilings.size();
      bound = launcher.bind(kernel, tilings[choices[i]]);
    }
    if (!bound.ok()) return wrap(bound, "kernel '{}': {}", kernel.name);
    kernels_.push_back(*std::move(bound));
  }
  return {};
}

// Some drivers finish compiling at the first launch, and only then have it all in the binary.
Status Executable::store(std::vector<uint8_t> tilings, const CacheFile& file) {
  for (const BoundKernel& kernel : kernels_) device_.run(*kernel.launch);
  TWITE_TRY(device_.finish());
  CacheEntry entry{std::move(tilings)};
  for (const BoundKernel& kernel : kernels_) {
    const auto [binary, is_new] = entry.binaries.try_emplace(kernel.program);
    if (is_new) binary->second = device_.binary_of(*device_.programs()[kernel.program]);
  }
  file.store(entry);
  return {};
}

int64_t Executable::bytes() const {
  int64_t bytes = 0;
  for (const PlannedBuffer& buffer : plan_.buffers) bytes += static_cast<int64_t>(buffer.bytes);
  return bytes;
}

Status Executable::run(std::span<const ir::Binding> bindings, ir::Monitor& monitor) {
  TWITE_TRY(claim_drivers());
  for (const auto* edges : {&plan_.inputs, &plan_.outputs}) {
    for (const Edge& edge : *edges)
      TWITE_REQUIRE(bindings[edge.binding].device || bindings[edge.binding].data,
                    "a tensor has no memory");
  }
  const auto on_device = [&](const Edge& edge) {
    return static_cast<Buffer*>(bindings[edge.binding].device);
  };
  const std::lock_guard lock(device_);
  for (const Edge& edge : plan_.inputs) {
    if (on_device(edge)) {
      device_.copy(*buffers_[edge.buffer], *on_device(edge), edge.bytes);
    } else {
      device_.write(*buffers_[edge.buffer], bindings[edge.binding].data, edge.bytes);
    }
  }
  if (monitor.is_profiling()) {
    TWITE_TRY(run_profiled(monitor));
  } else {
    for (const BoundKernel& kernel : kernels_) device_.run(*kernel.launch);
  }
  for (const Edge& edge : plan_.outputs) {
    if (on_device(edge)) device_.copy(*on_device(edge), *buffers_[edge.buffer], edge.bytes);
  }
  for (const Edge& edge : plan_.outputs) {
    if (!on_device(edge))
      device_.read(bindings[edge.binding].data, *buffers_[edge.buffer], edge.bytes);
  }
  return device_.finish();
}

Status Executable::run_profiled(ir::Monitor& monitor) {
  TWITE_TRY(device_.finish());
  for (size_t i = 0; i < kernels_.size(); ++i) {
    monitor.begin(plan_.kernels[i].info);
    device_.run(*kernels_[i].launch);
    Status status = device_.finish();
    monitor.end();
    if (!status.ok()) return status;
  }
  return {};
}

}  // namespace twite::gpu
