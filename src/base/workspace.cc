#include "base/workspace.h"

#include <algorithm>
#include <utility>

namespace twite {

void Workspace::reserve(size_t bytes) {
  bytes = std::max(bytes, needed_);
  if (bytes <= memory_.size()) return;
  memory_ = Pages();
  is_populated_ = false;
  memory_ = Pages(bytes);
  needed_ = bytes;
}

void Workspace::release() {
  memory_ = Pages();
  needed_ = 0;
}

std::byte* Workspace::acquire() {
  reserve(needed_);  // A `reserve` that failed has taken the memory of earlier programs.
  if (!std::exchange(is_populated_, true)) memory_.populate(0, memory_.size());
  return memory_.data();
}

}  // namespace twite
