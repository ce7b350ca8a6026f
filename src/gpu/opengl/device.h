#pragma once

#include "gpu/device.h"

namespace twite::gpu::opengl {

// The first GPU that offers OpenGL ES 3.1, or else the first software renderer that does.
Result<std::unique_ptr<Device>> open_device();

}  // namespace twite::gpu::opengl
