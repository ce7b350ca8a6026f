#include "cpu/shared_state.h"

#include "runtime/services.h"

namespace twite::cpu {
namespace {

template <class T, class... Arguments>
std::shared_ptr<T> lock_or_make(std::weak_ptr<T>& slot, Arguments... arguments) {
  std::shared_ptr<T> object = slot.lock();
  if (!object) slot = object = std::make_shared<T>(arguments...);
  return object;
}

}  // namespace

SharedState& SharedState::of(TfLiteContext* context) {
  return interpreter_state<SharedState>(context);
}

std::shared_ptr<Workspace> SharedState::workspace(TfLiteContext* subgraph) {
  const std::lock_guard lock(mutex_);
  return lock_or_make(workspaces_[subgraph]);
}

std::shared_ptr<ThreadPool> SharedState::pool(int threads) {
  const std::lock_guard lock(mutex_);
  return threads > 1 ? lock_or_make(pools_[threads], threads) : nullptr;
}

}  // namespace twite::cpu
