#include "base/arrays/arena_layout.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "base/aligned_buffer.h"
#include "base/checked.h"

namespace twite {
namespace {

// The search is quadratic in the buffers that are alive at once, of which networks have a few dozen
// at most. Beyond this, the longest-lived get memory to themselves: they had the least to gain.
constexpr size_t kMostSharingAtOnce = 64;

using Buffers = std::span<const ArenaBuffer>;
using Extent = std::pair<size_t, size_t>;  // The first byte, and the one after the last.

size_t aligned(size_t bytes) {
  return round_up(static_cast<int64_t>(bytes), AlignedBuffer::kAlignment);
}

bool fits_in_address_space(Buffers buffers) {
  Checked total = 0;
  for (const ArenaBuffer& buffer : buffers) {
    if (buffer.bytes > PTRDIFF_MAX) return false;
    total = total + static_cast<int64_t>(buffer.bytes) + int64_t{AlignedBuffer::kAlignment};
  }
  return total.within(0, PTRDIFF_MAX);
}

bool placed_before(Buffers buffers, int a, int b) {
  return buffers[a].bytes != buffers[b].bytes ? buffers[a].bytes > buffers[b].bytes : a < b;
}

struct Conflicts {
  std::vector<std::vector<int>> earlier;  // For each buffer, those it meets that are placed first.
  std::vector<bool> alone;                // It shares with none, so its conflicts do not matter.
};

Conflicts find_conflicts(Buffers buffers) {
  Conflicts conflicts{std::vector<std::vector<int>>(buffers.size()),
                      std::vector<bool>(buffers.size())};
  std::vector<int> alive;
  for (int next = 0; next < buffers.size(); ++next) {
    std::erase_if(alive, [&](int other) { return buffers[other].last < buffers[next].first; });
    alive.push_back(next);
    if (alive.size() > kMostSharingAtOnce) {
      const auto longest = std::max_element(alive.rbegin(), alive.rend(), [&](int a, int b) {
        return buffers[a].last < buffers[b].last;
      });
      conflicts.alone[*longest] = true;
      alive.erase(std::next(longest).base());
    }
    if (conflicts.alone[next]) continue;
    for (const int other : alive) {
      if (placed_before(buffers, other, next)) conflicts.earlier[next].push_back(other);
      if (placed_before(buffers, next, other)) conflicts.earlier[other].push_back(next);
    }
  }
  return conflicts;
}

size_t tightest_gap(std::vector<Extent>& taken, size_t bytes) {
  std::sort(taken.begin(), taken.end());
  size_t best_offset = 0;
  size_t best_room = SIZE_MAX;
  size_t free_from = 0;
  for (const auto& [begin, end] : taken) {
    if (begin >= free_from + bytes && begin - free_from < best_room) {
      best_offset = free_from;
      best_room = begin - free_from;
    }
    free_from = std::max(free_from, end);
  }
  return best_room == SIZE_MAX ? free_from : best_offset;
}

}  // namespace

Result<ArenaLayout> lay_out_arena(Buffers buffers) {
  TWITE_REQUIRE_OR(fits_in_address_space(buffers),
                   exhausted("Out of memory: the tensors together exceed the address space."));
  const Conflicts conflicts = find_conflicts(buffers);
  std::vector<int> order(buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return placed_before(buffers, a, b); });

  ArenaLayout layout{std::vector<size_t>(buffers.size())};
  const auto end_of = [&](int i) { return layout.offsets[i] + aligned(buffers[i].bytes); };
  std::vector<Extent> taken;
  for (const int buffer : order) {
    if (conflicts.alone[buffer]) continue;
    taken.clear();
    for (const int other : conflicts.earlier[buffer]) {
      if (!conflicts.alone[other]) taken.emplace_back(layout.offsets[other], end_of(other));
    }
    layout.offsets[buffer] = tightest_gap(taken, aligned(buffers[buffer].bytes));
    layout.bytes = std::max(layout.bytes, end_of(buffer));
  }
  for (const int buffer : order) {
    if (!conflicts.alone[buffer]) continue;
    layout.offsets[buffer] = layout.bytes;
    layout.bytes = end_of(buffer);
  }
  return layout;
}

}  // namespace twite
