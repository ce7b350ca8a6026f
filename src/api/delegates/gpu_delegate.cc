#include "lower/delegates/gpu_delegate.h"

#include <exception>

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
  try {
    return new twite::lower::GpuDelegate(options ? *options : TfLiteGpuDelegateOptionsV2Default());
  } catch (const std::exception&) {
    return nullptr;
  }
}

void TfLiteGpuDelegateV2Delete(TfLiteDelegate* delegate) {
  delete static_cast<twite::lower::GpuDelegate*>(delegate);
}

namespace twite {
namespace {

template <class Function>
TfLiteBufferHandle handle_from(Function function) {
  try {
    const Result<TfLiteBufferHandle> handle = function();
    if (handle.ok()) return *handle;
    log_warning("no GPU buffer was made: {}", handle.message());
  } catch (const std::exception&) {
    return kTfLiteNullBufferHandle;
  }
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
