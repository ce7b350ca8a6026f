// Packs buffers of known lifetimes into one block of memory.
//
// The least size is NP-hard to find, so this is the usual heuristic, "greedy by size": the largest
// buffer is placed first, and each takes the tightest gap among those that it meets in time.
//
//   buffer   KiB   steps    offset
//   b        8     1 to 2   0        It is the largest.
//   d        6     3 to 4   0        It never meets b.
//   a        4     0 to 1   8        It meets b.
//   c        2     2 to 3   8        It meets b and d, but not a.
//
// That takes 12 KiB in place of 20.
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
Result<ArenaLayout> lay_out_arena(std::span<const ArenaBuffer> buffers);

}  // namespace twite
