// What the GPU delegate offers beyond TensorFlow Lite's. `delegate` is one that
// TfLiteGpuDelegateV2Create or GpuAccelerationConfig made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tensorflow/lite/c/common.h"
#include "twite/gpu_acceleration_config.h"

namespace twite {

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
