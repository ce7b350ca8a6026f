#pragma once

#include <cstddef>

#include "base/platform/pages.h"

namespace twite {

// The memory that compiled programs use while they run. None keeps anything there between runs, so
// those of one subgraph share it.
class Workspace {
 public:
  // It may move the memory. The old goes first, to keep the peak low. Throws std::bad_alloc.
  void reserve(size_t bytes);
  // Every node must be prepared again before the next run.
  void release();

  // For a run that is about to begin.
  std::byte* acquire();

 private:
  Pages memory_;
  size_t needed_ = 0;  // By the programs that exist.
  bool is_populated_ = false;
};

}  // namespace twite
