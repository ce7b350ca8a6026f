// Packs buffers of known lifetimes into one block of memory.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/status.h"

namespace twite {

// A buffer that is in use from step `first` to step `last`, inclusive.
struct ArenaBuffer {
  size_t bytes;
  int first;
  int last;
};

struct ArenaLayout {
  std::vector<size_t> offsets;  // One for each buffer, a multiple of AlignedBuffer::kAlignment.
  size_t bytes = 0;
};

// Buffers that are in use at the same step do not overlap. `buffers` ascends by `first`.
//
// The largest buffer is placed first, and each takes the tightest gap among those it meets in
// time. That is quadratic when many are alive at once, so beyond a few dozen the longest-lived
// get memory to themselves; they had the least to gain from sharing.
Result<ArenaLayout> lay_out_arena(std::span<const ArenaBuffer> buffers);

}  // namespace twite
