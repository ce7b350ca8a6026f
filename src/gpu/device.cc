#include "gpu/device.h"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "base/platform/signal_guard.h"
#include "gpu/driver.h"
#include "gpu/opencl/device.h"
#include "gpu/opengl/device.h"

namespace twite::gpu {

Result<Device*> Device::shared(GpuBackend backend) {
  TWITE_TRY(claim_drivers());
  static std::mutex mutex;
  static std::array<Device*, 3> devices{};
  const std::lock_guard lock(mutex);
  Device*& device = devices[static_cast<size_t>(backend)];
  if (device == nullptr) {
    const SignalGuard keep;
    TWITE_ASSIGN(std::unique_ptr<Device> opened,
                 backend == GpuBackend::kOpenCl ? opencl::open_device() : opengl::open_device());
    device = opened.release();
  }
  return device;
}

void Device::lock() {
  mutex_.lock();
  if (depth_++ == 0) enter();
}

void Device::unlock() {
  if (--depth_ == 0) leave();
  mutex_.unlock();
}

Result<std::unique_ptr<Buffer>> Device::allocate(size_t bytes, const void* contents) {
  // Kernels address a buffer with an int.
  const size_t limit = std::min<int64_t>(info_.max_buffer_bytes, std::numeric_limits<int>::max());
  TWITE_REQUIRE_OR(
      bytes > 0 && bytes <= limit,
      exhausted("a buffer of {} bytes is needed, but {} allows 1 to {}", bytes, info_.name, limit));
  TWITE_ASSIGN(std::unique_ptr<Buffer> buffer, create_buffer(bytes, contents != nullptr));
  // Drivers may put off an allocation until its first use, so only a write shows a lack of memory.
  // Zeros also keep tuning from timing arithmetic on stray subnormals.
  const std::vector<std::byte> zeros(contents ? 0 : bytes);
  write(*buffer, contents ? contents : zeros.data(), bytes);
  TWITE_TRY(finish());
  return buffer;
}

const char* name_of(GpuBackend backend) {
  return backend == GpuBackend::kOpenCl ? "OpenCL" : "OpenGL";
}

}  // namespace twite::gpu
