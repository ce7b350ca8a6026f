// The options of the GPU delegate.
#pragma once

#include <stdint.h>

#include "tensorflow/lite/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

// How much set-up time is spent on making invocations faster.
enum TfLiteGpuInferenceUsage {
  TFLITE_GPU_INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER = 0,  // None.
  TFLITE_GPU_INFERENCE_PREFERENCE_SUSTAINED_SPEED = 1,     // Tiles and work groups are timed.
  TFLITE_GPU_INFERENCE_PREFERENCE_BALANCED = 2,            // Tiles are timed.
};

enum TfLiteGpuInferencePriority {
  TFLITE_GPU_INFERENCE_PRIORITY_AUTO = 0,
  TFLITE_GPU_INFERENCE_PRIORITY_MAX_PRECISION = 1,
  TFLITE_GPU_INFERENCE_PRIORITY_MIN_LATENCY = 2,
  TFLITE_GPU_INFERENCE_PRIORITY_MIN_MEMORY_USAGE = 3,
};

enum TfLiteGpuExperimentalFlags {
  TFLITE_GPU_EXPERIMENTAL_FLAGS_NONE = 0,
  // Takes the operators that have 8-bit tensors too.
  TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT = 1 << 0,
  // With neither of these, OpenCL is tried and then OpenGL. With both, only OpenCL is.
  TFLITE_GPU_EXPERIMENTAL_FLAGS_CL_ONLY = 1 << 1,
  TFLITE_GPU_EXPERIMENTAL_FLAGS_GL_ONLY = 1 << 2,
  // Keeps programs and tuning in `serialization_dir`.
  TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION = 1 << 3,
};

// Start from TfLiteGpuDelegateOptionsV2Default().
typedef struct {
  // -1 leaves it to the priorities. Otherwise they are ignored: 0 means float32, and 1 float16.
  int32_t is_precision_loss_allowed;
  int32_t inference_preference;  // A TfLiteGpuInferenceUsage.
  // Each is a TfLiteGpuInferencePriority, and outranks the next. The first is not AUTO, only AUTO
  // follows AUTO, and no other value repeats.
  int32_t inference_priority1;
  int32_t inference_priority2;
  int32_t inference_priority3;
  int64_t experimental_flags;  // A set of TfLiteGpuExperimentalFlags.
  // How many groups of nodes are taken in each subgraph, largest first.
  int32_t max_delegated_partitions;
  // A directory that is private to the application. Both strings are copied, and may be null.
  const char* serialization_dir;
  // Names the model's files there. Without it, a name is derived from the weights.
  const char* model_token;
} TfLiteGpuDelegateOptionsV2;

// Float32, no tuning, quantized operators taken, one partition, and no cache.
TFL_CAPI_EXPORT TfLiteGpuDelegateOptionsV2 TfLiteGpuDelegateOptionsV2Default(void);

#ifdef __cplusplus
}  // extern "C"
#endif
