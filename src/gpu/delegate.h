#pragma once

#include <memory>
#include <mutex>

#include "gpu/claims.h"
#include "gpu/executable.h"
#include "gpu/handles.h"

namespace twite::gpu {

// One may serve several interpreters, on any threads.
class Delegate : public TfLiteDelegate {
 public:
  explicit Delegate(const TfLiteGpuDelegateOptionsV2& options);

  static Delegate& of(const TfLiteDelegate* delegate) {
    return *static_cast<Delegate*>(delegate->data_);
  }

  const ClaimPolicy& policy() const { return policy_; }
  Handles& handles() { return handles_; }
  GpuStatistics statistics() const;

  // The first graph chooses the device: the first on which it can be built, real GPUs first.
  Result<std::unique_ptr<Executable>> build(const ir::Graph& graph);
  Result<TfLiteBufferHandle> create_buffer(size_t bytes);

 private:
  Result<std::unique_ptr<Executable>> build_on(Device& device, const ir::Graph& graph);

  ClaimPolicy policy_;
  Result<Settings> settings_;
  Handles handles_;

  std::mutex mutex_;  // Held for a whole build, so a forked child must not wait for it.
  Device* device_ = nullptr;
  GpuStatistics statistics_;  // Under `process_mutex`.
};

}  // namespace twite::gpu
