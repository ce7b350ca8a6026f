#pragma once

// Descriptors that stay open between calls. An application may close them, as a daemon closes all
// that it does not know, and the numbers then go to its own files, or to the same file again.

#include <cstdint>
#include <optional>

#include "base/platform/file.h"

namespace twite {

struct FileId {
  // None if the descriptor is closed.
  static std::optional<FileId> of(int descriptor);
  bool operator==(const FileId&) const = default;

  uint64_t device = 0;
  uint64_t inode = 0;
};

// Opens a descriptor's file anew for reading. Unlike a duplicate, the result has its own position,
// flags and lease. `flags` are further ones for `open`.
Descriptor reopen(int descriptor, int flags = 0) noexcept;

// Returns a descriptor of the same file, which `owner` may lend out.
int keep_descriptor(Descriptor file, const void* owner);
// Leaves the number alone if it has since become someone else's.
void close_kept_descriptor(int descriptor, const void* owner) noexcept;

}  // namespace twite
