#pragma once

// Reading files, and replacing those of caches.

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"

namespace twite {

// An open file, or a negative number with `errno` set.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  // It never waits, not even for the writer of a pipe. `flags` are further ones for `open`.
  static Descriptor for_reading(const std::string& path, int flags = 0);

  int number() const { return number_; }
  bool read_exactly(std::span<char> bytes) const;
  bool write_all(std::string_view bytes) const;

 private:
  int number_;
};

// Reads all of a range, without moving the file's position. On failure `errno` says why.
bool read_at(int file, uint64_t offset, void* to, size_t bytes);

// Names `path` and what `errno` says.
Status system_failure(const std::string& path);

// Empty if it cannot be read. For the files of /proc and /sys, which do not know their size.
std::string read_text(const std::string& path);

// Writes `parts`, one after another, to a file that only its owner may read, and renames it to
// `path`. Readers and other writers see the old file or the new one, never a part. What is there
// already must be a regular file that is empty or starts with `magic`; anything else is left alone.
Status replace_cache_file(const std::string& path, std::string_view magic,
                          std::span<const std::string_view> parts);

}  // namespace twite
