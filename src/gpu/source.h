#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/kernel.h"
#include "gpu/tiling.h"

namespace twite::gpu {

// A kernel with one tiling, ready for a device.
struct Source {
  std::string text;
  std::vector<uint32_t> parameters;
  int64_t groups = 1;
};

// Writes it in OpenCL C 1.2 or in GLSL ES 3.10.
Source write_source(const Kernel& kernel, const Tiling& tiling, GpuBackend backend);

}  // namespace twite::gpu
