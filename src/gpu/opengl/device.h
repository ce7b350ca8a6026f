#pragma once

#include "gpu/device.h"

namespace twite::gpu::opengl {

// The first device that offers OpenGL ES 3.1.
Result<std::unique_ptr<Device>> open_device();

}  // namespace twite::gpu::opengl
