#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/platform/fork.h"
#include "base/thread_pool.h"
#include "tensorflow/lite/c/common.h"

namespace twite::lower {

// What the programs of one interpreter have in common. Its subgraphs may run at once.
class SharedState {
 public:
  static SharedState& of(TfLiteContext* context);

  // For the nodes that no delegate took. Null for one thread.
  std::shared_ptr<ThreadPool> pool(int threads);

 private:
  ForkSafeMutex mutex_;
  std::map<int, std::weak_ptr<ThreadPool>> pools_;
};

}  // namespace twite::lower
