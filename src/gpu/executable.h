#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gpu/cache.h"
#include "gpu/launcher.h"
#include "gpu/plan.h"
#include "ir/backend.h"

namespace twite::gpu {

// A plan on a device. Its members take the device's lock themselves.
class Executable final : public ir::Executable {
 public:
  static Result<std::unique_ptr<Executable>> build(Device& device, Plan plan,
                                                   const Settings& settings,
                                                   GpuStatistics& statistics);
  ~Executable() override;

  void reserve() override {}
  // It waits once, at the end, unless the monitor profiles: that is shown each kernel.
  Status run(std::span<const ir::Binding> bindings, ir::Monitor& monitor) override;
  int64_t bytes() const override;
  bool is_current() const override { return true; }

 private:
  Executable(Device& device, Plan plan) : device_(device), plan_(std::move(plan)) {}

  Status allocate(GpuStatistics& statistics);
  bool suits(const CacheEntry& entry) const;
  // A choice of tiling that the driver refuses, as for its registers, gives way to the next.
  Status bind(std::span<uint8_t> choices, Launcher& launcher);
  Status store(std::vector<uint8_t> tilings, const CacheFile& file);
  Status run_profiled(ir::Monitor& monitor);

  Device& device_;
  Plan plan_;  // Without the contents of its buffers.
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::vector<BoundKernel> kernels_;
};

}  // namespace twite::gpu
