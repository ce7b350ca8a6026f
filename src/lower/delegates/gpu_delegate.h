#pragma once

#include "gpu/accelerator.h"
#include "lower/delegates/delegate.h"
#include "tensorflow/lite/delegates/gpu/delegate_options.h"

namespace twite::lower {

// Fails for an invalid usage or triple of priorities.
Result<gpu::Settings> gpu_settings_for(const TfLiteGpuDelegateOptionsV2& options);

// One may serve several interpreters, on any threads. A resize undoes it, so the shapes that a
// partition is built for are final.
class GpuDelegate final : public Delegate {
 public:
  explicit GpuDelegate(const TfLiteGpuDelegateOptionsV2& options);

  static GpuDelegate& of(const TfLiteDelegate* delegate) {
    return static_cast<GpuDelegate&>(Delegate::of(delegate));
  }

  gpu::Accelerator& accelerator() { return accelerator_; }

  std::unique_ptr<ir::Backend> make_backend(TfLiteContext* subgraph) override;
  Result<std::shared_ptr<ir::DeviceMemory>> memory_behind(const TfLiteTensor& tensor) override;

 private:
  gpu::Accelerator accelerator_;
};

}  // namespace twite::lower
