#include "lower/shared_state.h"

#include "runtime/services.h"

namespace twite::lower {

SharedState& SharedState::of(TfLiteContext* context) {
  return interpreter_state<SharedState>(context);
}

std::shared_ptr<ThreadPool> SharedState::pool(int threads) {
  if (threads <= 1) return nullptr;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<ThreadPool> pool = pools_[threads].lock();
  if (!pool) pools_[threads] = pool = std::make_shared<ThreadPool>(threads);
  return pool;
}

}  // namespace twite::lower
