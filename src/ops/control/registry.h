#pragma once

// State that the nodes of one interpreter share, found by number.

#include <cstdint>
#include <map>
#include <mutex>

#include "base/platform/fork.h"
#include "ops/node.h"
#include "runtime/services.h"

namespace twite::ops {

// The interpreter's `T` with this id, value-initialized on first use. It never moves. The lookup
// takes locks, since signature runners may work at the same time.
template <class T>
T& shared_entry(TfLiteContext* context, int32_t id) {
  struct Registry {
    ForkSafeMutex mutex;
    std::map<int32_t, T> entries;
  };
  auto& registry = interpreter_state<Registry>(context);
  const std::lock_guard lock(registry.mutex);
  return registry.entries[id];
}

// Makes output 0 a handle: a resource or int32 tensor that holds one id.
Status declare_handle(const Node& node, const Shape& shape);
Status check_handle(Tensor handle);
Result<int32_t> id_in(Tensor handle);

// Finds the `T` that a node's first input names, without a lookup while that stays the same.
template <class T>
class Resource {
 public:
  Result<T*> find(const Node& node) {
    TWITE_ASSIGN(const int32_t id, id_in(node.input(0)));
    if (entry_ == nullptr || id != id_) entry_ = &shared_entry<T>(node.context(), id);
    id_ = id;
    return entry_;
  }

 private:
  int32_t id_ = 0;
  T* entry_ = nullptr;
};

}  // namespace twite::ops
