// The settings of the GPU delegate, under the names that Google Play services gives them:
//
//   const auto config = twite::GpuAccelerationConfig::Builder()
//                           .set_inference_priority1(twite::GpuInferencePriority::kMinLatency)
//                           .set_cache_directory("/var/cache/my-app")
//                           .build();
//   builder.add_delegate(config.create_delegate(), twite::OnDecline::kFallback);
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "tensorflow/lite/delegates/gpu/delegate_options.h"
#include "twite/gpu_types.h"

namespace twite {

enum class GpuInferenceUsage : uint8_t {
  kFastSingleAnswer = 0,
  kSustainedSpeed = 1,  // Times the ways to run each kernel while setting up.
};

enum class GpuInferencePriority : uint8_t {
  kAuto = 0,
  kMaxPrecision = 1,
  kMinLatency = 2,
  kMinMemoryUsage = 3,
};

class TFL_CAPI_EXPORT GpuAccelerationConfig {
 public:
  class Builder;

  const std::string& cache_directory() const { return cache_directory_; }
  const std::string& model_token() const { return model_token_; }
  bool enable_quantized_inference() const { return enable_quantized_inference_; }
  GpuBackend force_backend() const { return force_backend_; }
  GpuInferenceUsage inference_preference() const { return inference_preference_; }
  GpuInferencePriority inference_priority1() const { return inference_priority1_; }
  GpuInferencePriority inference_priority2() const { return inference_priority2_; }
  GpuInferencePriority inference_priority3() const { return inference_priority3_; }

  // Their strings point into this object.
  TfLiteGpuDelegateOptionsV2 delegate_options() const;
  // Null only for lack of memory. Invalid priorities are reported when the delegate is applied.
  std::shared_ptr<TfLiteDelegate> create_delegate() const;

 private:
  std::string cache_directory_;
  std::string model_token_;
  bool enable_quantized_inference_ = true;
  GpuBackend force_backend_ = GpuBackend::kUnset;
  GpuInferenceUsage inference_preference_ = GpuInferenceUsage::kFastSingleAnswer;
  GpuInferencePriority inference_priority1_ = GpuInferencePriority::kAuto;
  GpuInferencePriority inference_priority2_ = GpuInferencePriority::kAuto;
  GpuInferencePriority inference_priority3_ = GpuInferencePriority::kAuto;
};

class GpuAccelerationConfig::Builder {
 public:
  // Where programs and tuning are kept for later processes. It should be private to the program.
  Builder& set_cache_directory(std::string path) {
    return set(config_.cache_directory_, std::move(path));
  }
  // Names the model's files in that directory. By default a name is derived from the weights.
  Builder& set_model_token(std::string token) {
    return set(config_.model_token_, std::move(token));
  }
  // Off leaves the operators that have 8-bit tensors on the CPU.
  Builder& set_enable_quantized_inference(bool enable) {
    return set(config_.enable_quantized_inference_, enable);
  }
  // A back end that is forced never falls back to the other.
  Builder& set_force_backend(GpuBackend backend) { return set(config_.force_backend_, backend); }
  Builder& set_inference_preference(GpuInferenceUsage usage) {
    return set(config_.inference_preference_, usage);
  }
  // Each priority outranks the next. If the first is kAuto, the others are ignored and precision
  // comes first.
  Builder& set_inference_priority1(GpuInferencePriority priority) {
    return set(config_.inference_priority1_, priority);
  }
  Builder& set_inference_priority2(GpuInferencePriority priority) {
    return set(config_.inference_priority2_, priority);
  }
  Builder& set_inference_priority3(GpuInferencePriority priority) {
    return set(config_.inference_priority3_, priority);
  }

  GpuAccelerationConfig build() const { return config_; }

 private:
  template <class T>
  Builder& set(T& field, T value) {
    field = std::move(value);
    return *this;
  }

  GpuAccelerationConfig config_;
};

}  // namespace twite
