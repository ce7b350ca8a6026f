// From the options of the GPU delegate to the settings of its back end.

#include <algorithm>
#include <array>

#include "lower/delegates/gpu_delegate.h"

namespace twite::lower {
namespace {

using Priorities = std::array<int32_t, 3>;

constexpr int32_t kAuto = TFLITE_GPU_INFERENCE_PRIORITY_AUTO;
constexpr int32_t kPrecision = TFLITE_GPU_INFERENCE_PRIORITY_MAX_PRECISION;
constexpr int32_t kLatency = TFLITE_GPU_INFERENCE_PRIORITY_MIN_LATENCY;
constexpr int32_t kMemory = TFLITE_GPU_INFERENCE_PRIORITY_MIN_MEMORY_USAGE;

Priorities requested_priorities(const TfLiteGpuDelegateOptionsV2& options) {
  if (options.is_precision_loss_allowed == -1) {
    return {options.inference_priority1, options.inference_priority2, options.inference_priority3};
  }
  return {options.is_precision_loss_allowed == 0 ? kPrecision : kLatency, kAuto, kAuto};
}

// Replaces each AUTO.
Result<Priorities> complete(const Priorities& priorities) {
  for (const int32_t priority : priorities) {
    TWITE_REQUIRE(priority >= kAuto && priority <= kMemory, "{} is no GPU inference priority",
                  priority);
    TWITE_REQUIRE(
        priority == kAuto || std::count(priorities.begin(), priorities.end(), priority) == 1,
        "the GPU inference priority {} is given more than once", priority);
  }
  auto [first, second, third] = priorities;
  TWITE_REQUIRE(first != kAuto, "the first GPU inference priority cannot be AUTO");
  TWITE_REQUIRE(second != kAuto || third == kAuto,
                "the third GPU inference priority must be AUTO, because the second is");
  if (second == kAuto) second = first == kMemory ? kPrecision : first + 1;
  return Priorities{first, second, kPrecision + kLatency + kMemory - first - second};
}

Result<gpu::Tuning> tuning_for(int32_t usage) {
  if (usage == TFLITE_GPU_INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER) return gpu::Tuning::kNone;
  if (usage == TFLITE_GPU_INFERENCE_PREFERENCE_BALANCED) return gpu::Tuning::kTiles;
  if (usage == TFLITE_GPU_INFERENCE_PREFERENCE_SUSTAINED_SPEED) return gpu::Tuning::kTilesAndGroups;
  return invalid("{} is no GPU inference preference", usage);
}

std::vector<GpuBackend> backends_for(int64_t flags) {
  if ((flags & TFLITE_GPU_EXPERIMENTAL_FLAGS_CL_ONLY) != 0) return {GpuBackend::kOpenCl};
  if ((flags & TFLITE_GPU_EXPERIMENTAL_FLAGS_GL_ONLY) != 0) return {GpuBackend::kOpenGl};
  return {GpuBackend::kOpenCl, GpuBackend::kOpenGl};
}

}  // namespace

Result<gpu::Settings> gpu_settings_for(const TfLiteGpuDelegateOptionsV2& options) {
  gpu::Settings settings{.backends = backends_for(options.experimental_flags)};
  TWITE_ASSIGN(settings.tuning, tuning_for(options.inference_preference));

  TWITE_ASSIGN(const Priorities priorities, complete(requested_priorities(options)));
  const auto rank = [&](int32_t priority) {
    return std::find(priorities.begin(), priorities.end(), priority) - priorities.begin();
  };
  constexpr std::array kPrecisionByRank = {
      GpuPrecision::kFloat32, GpuPrecision::kFloat16WithFloat32Sums, GpuPrecision::kFloat16};
  settings.precision = kPrecisionByRank[rank(kPrecision)];
  settings.compact_weights = rank(kMemory) < rank(kLatency);

  if ((options.experimental_flags & TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION) != 0) {
    if (options.serialization_dir) settings.cache_directory = options.serialization_dir;
    if (options.model_token) settings.model_token = options.model_token;
  }
  return settings;
}

}  // namespace twite::lower
