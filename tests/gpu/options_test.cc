#include <array>

#include "gpu/running.h"
#include "lower/delegates/gpu_delegate.h"

namespace twite::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum GpuPrecision;

constexpr int kAuto = 0, kPrecision = 1, kLatency = 2, kMemory = 3;

Result<gpu::Settings> with_priorities(std::array<int, 3> priorities, int loss_allowed = -1) {
  GpuOptions options = TfLiteGpuDelegateOptionsV2Default();
  options.is_precision_loss_allowed = loss_allowed;
  options.inference_priority1 = priorities[0];
  options.inference_priority2 = priorities[1];
  options.inference_priority3 = priorities[2];
  return lower::gpu_settings_for(options);
}

std::pair<GpuPrecision, bool> effect_of(std::array<int, 3> priorities, int loss_allowed = -1) {
  const Result<gpu::Settings> settings = with_priorities(priorities, loss_allowed);
  if (!settings.ok()) throw std::runtime_error(settings.message());
  return {settings->precision, settings->compact_weights};
}

TEST(GpuOptions, G1_Defaults) {
  const GpuOptions options = TfLiteGpuDelegateOptionsV2Default();
  EXPECT_EQ(options.is_precision_loss_allowed, -1);
  EXPECT_EQ(options.inference_preference, TFLITE_GPU_INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER);
  EXPECT_EQ(options.inference_priority1, kPrecision);
  EXPECT_EQ(options.inference_priority2, kAuto);
  EXPECT_EQ(options.inference_priority3, kAuto);
  EXPECT_EQ(options.experimental_flags, TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT);
  EXPECT_EQ(options.max_delegated_partitions, 1);
  EXPECT_EQ(options.serialization_dir, nullptr);
  EXPECT_EQ(options.model_token, nullptr);

  TWITE_NEED_DRIVER(GpuBackend::kOpenCl);
  Running running(dense_layer(), {TfLiteGpuDelegateV2Create(nullptr), TfLiteGpuDelegateV2Delete});
  EXPECT_EQ(running.plan(), "G");
  EXPECT_EQ(running.statistics().backend, GpuBackend::kOpenCl);
  EXPECT_EQ(running.statistics().precision, kFloat32);
  TfLiteGpuDelegateV2Delete(nullptr);
}

TEST(GpuOptions, G2_PrecisionLossOverridesEvenInvalidPriorities) {
  EXPECT_EQ(effect_of({kLatency, kLatency, 9}, 0), std::pair(kFloat32, false));
  EXPECT_EQ(effect_of({kPrecision, kAuto, kAuto}, 1), std::pair(kFloat16, false));
  EXPECT_EQ(effect_of({kAuto, kAuto, kAuto}, -2), std::pair(kFloat16, false));
}

TEST(GpuOptions, G3_FifteenTriplesAreValid) {
  int valid = 0;
  for (int i = 0; i < 6 * 6 * 6; ++i)
    valid += with_priorities({i % 6 - 1, i / 6 % 6 - 1, i / 36 - 1}).ok();
  EXPECT_EQ(valid, 15);
  EXPECT_THAT(with_priorities({kAuto, kAuto, kAuto}).message(), HasSubstr("first"));
  EXPECT_THAT(with_priorities({kLatency, kAuto, kMemory}).message(), HasSubstr("third"));
  EXPECT_THAT(with_priorities({kLatency, kMemory, kLatency}).message(),
              HasSubstr("more than once"));
  EXPECT_THAT(with_priorities({4, kAuto, kAuto}).message(), HasSubstr("4 is no"));
}

TEST(GpuOptions, G4_G5_G6_PrioritiesResolve) {
  EXPECT_EQ(effect_of({kPrecision, kAuto, kAuto}), std::pair(kFloat32, false));
  EXPECT_EQ(effect_of({kLatency, kAuto, kAuto}), std::pair(kFloat16, false));
  EXPECT_EQ(effect_of({kMemory, kAuto, kAuto}), std::pair(kFloat16WithFloat32Sums, true));
  EXPECT_EQ(effect_of({kPrecision, kMemory, kAuto}), std::pair(kFloat32, true));
  EXPECT_EQ(effect_of({kLatency, kPrecision, kAuto}), std::pair(kFloat16WithFloat32Sums, false));
  EXPECT_EQ(effect_of({kMemory, kLatency, kAuto}), std::pair(kFloat16, true));
}

TEST(GpuOptions, G9_BothFlagsMeanOpenCl) {
  GpuOptions options = options_for(GpuBackend::kOpenGl);
  options.experimental_flags |= TFLITE_GPU_EXPERIMENTAL_FLAGS_CL_ONLY;
  EXPECT_THAT(lower::gpu_settings_for(options)->backends, ElementsAre(GpuBackend::kOpenCl));
}

TEST(GpuAccelerationConfig, DefaultsAreThoseOfTheDelegate) {
  const GpuAccelerationConfig config =
      GpuAccelerationConfig::Builder()
          .set_inference_priority2(GpuInferencePriority::kMinLatency)
          .build();
  EXPECT_TRUE(config.enable_quantized_inference());
  EXPECT_EQ(config.inference_priority1(), GpuInferencePriority::kAuto);
  const GpuOptions options = config.delegate_options();
  EXPECT_EQ(options.inference_priority1, kPrecision);
  EXPECT_EQ(options.inference_priority2, kAuto);
  EXPECT_EQ(options.experimental_flags, TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT);
  EXPECT_EQ(options.serialization_dir, nullptr);
}

TEST(GpuAccelerationConfig, X3_EverySettingReachesTheOptions) {
  const GpuAccelerationConfig config =
      GpuAccelerationConfig::Builder()
          .set_cache_directory("folder")
          .set_model_token("token")
          .set_enable_quantized_inference(false)
          .set_force_backend(GpuBackend::kOpenGl)
          .set_inference_preference(GpuInferenceUsage::kSustainedSpeed)
          .set_inference_priority1(GpuInferencePriority::kMinMemoryUsage)
          .set_inference_priority2(GpuInferencePriority::kMinLatency)
          .set_inference_priority3(GpuInferencePriority::kMaxPrecision)
          .build();
  const GpuOptions options = config.delegate_options();
  EXPECT_STREQ(options.serialization_dir, "folder");
  EXPECT_STREQ(options.model_token, "token");
  EXPECT_EQ(options.experimental_flags, TFLITE_GPU_EXPERIMENTAL_FLAGS_GL_ONLY |
                                            TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION);
  EXPECT_EQ(options.inference_preference, TFLITE_GPU_INFERENCE_PREFERENCE_SUSTAINED_SPEED);
  EXPECT_EQ(options.inference_priority1, kMemory);
  EXPECT_EQ(options.inference_priority2, kLatency);
  EXPECT_EQ(options.inference_priority3, kPrecision);
  EXPECT_NE(config.create_delegate(), nullptr);
}

}  // namespace
}  // namespace twite::testing
