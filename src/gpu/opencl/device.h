#pragma once

#include "gpu/device.h"

namespace twite::gpu::opencl {

// The first GPU of any platform, or else the first device of any kind.
Result<std::unique_ptr<Device>> open_device();

}  // namespace twite::gpu::opencl
