#pragma once

#include <functional>
#include <memory>
#include <string>

#include "tensorflow/lite/c/common.h"

namespace twite {
class ThreadPool;
}

namespace twite::cpu {

struct Kernels;
struct WeightRequest;
class WeightCache;

// The default delegate, which stands where XNNPACK does. It takes every built-in node whose shapes
// do not depend on data, and compiles each group of them into one program.
class Delegate : public TfLiteDelegate {
 public:
  struct Options {
    int threads = 1;
    // Without it, the delegate asks for static shapes and is applied anew after a resize.
    bool allow_resize = true;
    // Null chooses the best that the processor and TWITE_MAX_ISA allow.
    const Kernels* kernels = nullptr;
    // Whether even a partition that is too small to gain by it uses the threads.
    bool shares_small_work = false;
    // Empty keeps packed weights in memory only.
    std::string weight_cache_path;
    // For tests, which have no other way to see packed weights. See WeightObserver.
    std::function<void(const WeightRequest&)> weight_observer;
  };

  explicit Delegate(const Options& options);
  ~Delegate();
  Delegate(const Delegate&) = delete;
  Delegate& operator=(const Delegate&) = delete;

  const Kernels& kernels() const { return kernels_; }
  // Null with one thread.
  ThreadPool* pool() const { return pool_.get(); }
  bool shares_small_work() const { return shares_small_work_; }
  WeightCache* weight_cache() const { return weight_cache_.get(); }
  const auto& weight_observer() const { return weight_observer_; }

 private:
  const Kernels& kernels_;
  std::unique_ptr<ThreadPool> pool_;
  bool shares_small_work_;
  std::unique_ptr<WeightCache> weight_cache_;
  std::function<void(const WeightRequest&)> weight_observer_;
};

}  // namespace twite::cpu
