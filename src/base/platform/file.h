#pragma once

// Opening and reading files, and replacing those of caches.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace twite {

// An open file, or a negative number with `errno` set.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  // It never waits, not even for the writer of a pipe. `flags` are further ones for `open`.
  static Descriptor for_reading(const std::string& path, int flags = 0);

  int number() const { return number_; }
  // Leaves the closing to the caller.
  int release() { return std::exchange(number_, -1); }
  bool read_exactly(std::span<char> bytes) const;
  bool write_all(std::string_view bytes) const;

 private:
  int number_;
};

enum class FileType : uint8_t { kRegular, kFolder, kOther };

struct OpenFile {
  Descriptor descriptor;
  FileType type;
  uint64_t bytes;
};

// For reading. A failure holds only the system's reason, as in "Permission denied".
Result<OpenFile> open_file(const std::string& path);
// The same for a file that the application has opened, and whose descriptor stays its own.
Result<OpenFile> duplicate_file(int descriptor);

bool folder_holds(const Descriptor& folder, const char* name);

// How much of the path names a file, if the rest treats that file as a folder. Or else all of it.
size_t length_to_file(const std::string& path);

// Where the links in a path lead, or the path itself if there is no such file.
std::string follow_links(const std::string& path);

// Reads all of a range, without moving the file's position. On failure `errno` says why.
bool read_at(int file, uint64_t offset, void* to, size_t bytes);

// Names `path` and what `errno` says.
Status file_failure(const std::string& path);

// Empty if there is no such file. A failure holds only the system's reason.
Result<std::string> read_file(const std::string& path);
// Empty if it cannot be read. For the files of /proc and /sys.
std::string read_text(const std::string& path);

// Writes `parts`, one after another, to a file that only its owner may read, and renames it to
// `path`. Readers and other writers see the old file or the new one, never a part. What is there
// already must be a regular file that is empty or starts with `magic`; anything else is left alone.
Status replace_cache_file(const std::string& path, std::string_view magic,
                          std::span<const std::string_view> parts);

}  // namespace twite
