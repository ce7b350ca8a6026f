#pragma once

#include <mutex>

namespace twite::python {

// Lets one Python thread at a time use an interpreter. The caller holds the GIL.
class Turns {
 public:
  using Turn = std::unique_lock<std::recursive_mutex>;

  // Waits without the GIL. Raises if the interpreter `is_abandoned`.
  Turn take();
  // Whether this is a forked child, and the thread whose turn it was has stayed in the parent.
  bool is_abandoned();

 private:
  // Recursive, because a custom operator may call back into Python.
  std::recursive_mutex mutex_;
  int forks_seen_ = 0;
};

}  // namespace twite::python
