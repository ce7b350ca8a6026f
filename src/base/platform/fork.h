#pragma once

// A forked child has its parent's memory, but only the thread that called `fork`.

#include <mutex>

namespace twite {

// It is higher in a child than it ever was in the parent.
int fork_count();

// For the few tables that a whole process shares. `fork` waits for it, so no child finds it locked.
std::mutex& process_mutex();

// A mutex that `fork` also waits for, so it must be held only for work that is sure to end. A
// thread may hold several, and take `process_mutex` meanwhile, but not the other way round.
class ForkSafeMutex {
 public:
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
};

}  // namespace twite
