#pragma once

// A model's bytes as they were when it was loaded, whatever is then done to its file.

#include <cstddef>
#include <cstdint>

#include "base/status.h"

namespace twite {

// Maps `bytes` of an open file from `offset`, which is a multiple of the page size. It is the
// file's own pages where file_mappings.h can protect them, and otherwise a copy in memory. `file`
// stays open until the snapshot is released.
Result<void*> take_snapshot(int file, uint64_t offset, size_t bytes, bool is_writable);
void release_snapshot(void* begin, size_t bytes);

// Fails if the file ends early, or is written meanwhile.
Status read_unchanged(int file, uint64_t offset, void* to, size_t bytes);

}  // namespace twite
