#pragma once

// A file's bytes as they were when it was loaded, whatever is then done to it.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"

namespace twite {

// Maps `bytes` of an open file from `offset`, which is a multiple of the page size. It is the
// file's own pages where file_mappings.h can protect them, and otherwise a copy in memory. `file`
// may be closed afterwards.
Result<void*> take_snapshot(int file, uint64_t offset, size_t bytes, bool is_writable);
void release_snapshot(void* begin, size_t bytes);

struct MappedFile {
  std::shared_ptr<void> owner;
  std::string_view bytes;
};

// A read-only snapshot of a whole file that processes are meant to share, so even a small one is
// the file's own pages where they can be protected.
Result<MappedFile> map_file(const std::string& path);

// Fails if the file ends early, or is written meanwhile.
Status read_unchanged(int file, uint64_t offset, void* to, size_t bytes);

}  // namespace twite
