#include "lower/delegates/gpu_delegate.h"

#include "base/guard.h"
#include "base/log.h"
#include "tensorflow/lite/delegates/gpu/delegate.h"
#include "twite/gpu.h"

TfLiteGpuDelegateOptionsV2 TfLiteGpuDelegateOptionsV2Default() {
  return {.is_precision_loss_allowed = -1,
          .inference_preference = TFLITE_GPU_INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER,
          .inference_priority1 = TFLITE_GPU_INFERENCE_PRIORITY_MAX_PRECISION,
          .inference_priority2 = TFLITE_GPU_INFERENCE_PRIORITY_AUTO,
          .inference_priority3 = TFLITE_GPU_INFERENCE_PRIORITY_AUTO,
          .experimental_flags = TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT,
          .max_delegated_partitions = 1};
}

TfLiteDelegate* TfLiteGpuDelegateV2Create(const TfLiteGpuDelegateOptionsV2* options) {
  const TfLiteGpuDelegateOptionsV2 chosen =
      options ? *options : TfLiteGpuDelegateOptionsV2Default();
  return twite::guarded([&] { return new twite::lower::GpuDelegate(chosen); }).value_or(nullptr);
}

void TfLiteGpuDelegateV2Delete(TfLiteDelegate* delegate) {
  delete static_cast<twite::lower::GpuDelegate*>(delegate);
}

namespace twite {
namespace {

template <class Function>
TfLiteBufferHandle handle_from(Function function) {
  const Result<TfLiteBufferHandle> handle = guarded(function);
  if (handle.ok()) return *handle;
  // The warning needs memory too.
  (void)guarded([&] { log_warning("no GPU buffer was made: {}", handle.message()); });
  return kTfLiteNullBufferHandle;
}

}  // namespace

GpuStatistics gpu_statistics(const TfLiteDelegate* delegate) {
  return lower::GpuDelegate::of(delegate).accelerator().statistics();
}

TfLiteBufferHandle create_gpu_buffer(TfLiteDelegate* delegate, size_t bytes) {
  return handle_from(
      [&] { return lower::GpuDelegate::of(delegate).accelerator().create_buffer(bytes); });
}

TfLiteBufferHandle share_gpu_buffer(TfLiteDelegate* delegate, TfLiteBufferHandle handle) {
  return handle_from(
      [&] { return lower::GpuDelegate::of(delegate).accelerator().handles().share(handle); });
}

}  // namespace twite
