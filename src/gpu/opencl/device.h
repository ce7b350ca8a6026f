#pragma once

#include "gpu/device.h"

namespace twite::gpu::opencl {

// The first GPU of any platform, or else its first other hardware, or else a software device.
Result<std::unique_ptr<Device>> open_device();

}  // namespace twite::gpu::opencl
