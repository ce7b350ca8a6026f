// What the GPU delegate offers beyond TensorFlow Lite's. `delegate` is one that
// TfLiteGpuDelegateV2Create or GpuAccelerationConfig made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tensorflow/lite/c/common.h"
#include "twite/gpu_acceleration_config.h"

namespace twite {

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

TFL_CAPI_EXPORT GpuStatistics gpu_statistics(const TfLiteDelegate* delegate);

// Memory on the device for a tensor of up to `bytes`, to be passed to SetBufferHandle. The
// interpreter then owns the handle. It is kTfLiteNullBufferHandle if the delegate has not taken a
// node yet, or the device is out of memory.
TFL_CAPI_EXPORT TfLiteBufferHandle create_gpu_buffer(TfLiteDelegate* delegate, size_t bytes);

// A second handle to the same memory, so that one interpreter's output can be another's input.
// It is kTfLiteNullBufferHandle if `handle` is not one of this delegate's.
TFL_CAPI_EXPORT TfLiteBufferHandle share_gpu_buffer(TfLiteDelegate* delegate,
                                                    TfLiteBufferHandle handle);

}  // namespace twite
