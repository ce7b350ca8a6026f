#include "base/platform/snapshot.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "base/platform/file.h"
#include "base/platform/file_mappings.h"
#include "base/platform/machine.h"

namespace twite {
namespace {

// Less is copied in a few milliseconds, and is not worth the thread that a lease needs.
constexpr size_t kMinLeasedBytes = size_t{16} << 20;

bool is_same_version(const struct stat& a, const struct stat& b) {
  return a.st_size == b.st_size && a.st_mtim.tv_sec == b.st_mtim.tv_sec &&
         a.st_mtim.tv_nsec == b.st_mtim.tv_nsec;
}

}  // namespace

Result<void*> take_snapshot(int file, uint64_t offset, size_t bytes, bool is_writable) {
  if (bytes >= kMinLeasedBytes) {
    if (void* mapping = is_writable ? nullptr : map_leased(file, offset, bytes)) return mapping;
    TWITE_REQUIRE_OR(
        bytes <= static_cast<uint64_t>(usable_memory_bytes()),
        exhausted("Its {} bytes would have to be copied, and exceed the machine's memory", bytes));
  }
  void* copy = map_blank(bytes);
  TWITE_REQUIRE_OR(copy != nullptr, exhausted("Out of memory"));
  if (Status status = read_unchanged(file, offset, copy, bytes); !status.ok()) {
    munmap(copy, bytes);
    return status;
  }
  if (!is_writable) mprotect(copy, bytes, PROT_READ);
  return copy;
}

void release_snapshot(void* begin, size_t bytes) {
  forget_leased(begin);
  munmap(begin, bytes);
}

Status read_unchanged(int file, uint64_t offset, void* to, size_t bytes) {
  struct stat before {};
  struct stat after {};
  const bool is_read = fstat(file, &before) == 0 && read_at(file, offset, to, bytes);
  const int error = errno;
  TWITE_REQUIRE_OR(fstat(file, &after) == 0 && is_same_version(before, after),
                   system_failure("It was changed while it was being read"));
  TWITE_REQUIRE_OR(is_read, system_failure("{}", std::strerror(error)));
  return {};
}

}  // namespace twite
