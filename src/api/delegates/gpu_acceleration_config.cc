#include "twite/gpu_acceleration_config.h"

#include "tensorflow/lite/delegates/gpu/delegate.h"

namespace twite {

// The enumerators have the numbers of the C ones.
TfLiteGpuDelegateOptionsV2 GpuAccelerationConfig::delegate_options() const {
  TfLiteGpuDelegateOptionsV2 options = TfLiteGpuDelegateOptionsV2Default();
  options.inference_preference = static_cast<int32_t>(inference_preference_);
  if (inference_priority1_ != GpuInferencePriority::kAuto) {
    options.inference_priority1 = static_cast<int32_t>(inference_priority1_);
    options.inference_priority2 = static_cast<int32_t>(inference_priority2_);
    options.inference_priority3 = static_cast<int32_t>(inference_priority3_);
  }
  const auto flag = [](bool is_set, int64_t bit) { return is_set ? bit : 0; };
  options.experimental_flags =
      flag(enable_quantized_inference_, TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT) |
      flag(force_backend_ == GpuBackend::kOpenCl, TFLITE_GPU_EXPERIMENTAL_FLAGS_CL_ONLY) |
      flag(force_backend_ == GpuBackend::kOpenGl, TFLITE_GPU_EXPERIMENTAL_FLAGS_GL_ONLY) |
      flag(!cache_directory_.empty(), TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION);
  if (!cache_directory_.empty()) options.serialization_dir = cache_directory_.c_str();
  if (!model_token_.empty()) options.model_token = model_token_.c_str();
  return options;
}

std::shared_ptr<TfLiteDelegate> GpuAccelerationConfig::create_delegate() const {
  const TfLiteGpuDelegateOptionsV2 options = delegate_options();
  return {TfLiteGpuDelegateV2Create(&options), TfLiteGpuDelegateV2Delete};
}

}  // namespace twite
