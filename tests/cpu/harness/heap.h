#pragma once

// The test program watches its heap. Every AlignedBuffer, and so every workspace and packed weight,
// starts out full of NaN and ends at a page that cannot be touched.

#include <cstddef>
#include <cstdint>
#include <optional>

namespace twite::testing {

// The allocations of all threads so far. Nothing if this build cannot count them.
std::optional<int64_t> allocation_count();

// Memory whose last byte is followed by a page that cannot be touched.
void* allocate_guarded(size_t bytes);
void free_guarded(void* data);

}  // namespace twite::testing
