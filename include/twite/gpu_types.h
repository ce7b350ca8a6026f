// What twite/gpu.h and twite/gpu_acceleration_config.h have in common with the GPU back end itself.
#pragma once

#include <cstdint>
#include <string>

namespace twite {

enum class GpuBackend : uint8_t {
  kUnset = 0,  // OpenCL, or else OpenGL.
  kOpenCl = 1,
  kOpenGl = 2,
};

enum class GpuPrecision : uint8_t {
  kFloat32,
  kFloat16WithFloat32Sums,
  kFloat16,
};

// What a delegate has done since it was made, over all its interpreters.
struct GpuStatistics {
  GpuBackend backend = GpuBackend::kUnset;  // Until it first takes a node.
  std::string device;
  GpuPrecision precision = GpuPrecision::kFloat32;  // As far as the device allows.
  int kernels = 0;
  // A program that the process has already is in neither count.
  int programs_compiled = 0;
  int programs_loaded = 0;
  int variants_timed = 0;
  int64_t constant_bytes = 0;
  int64_t activation_bytes = 0;
};

}  // namespace twite
