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

Result<void*> copy_to_memory(int file, uint64_t offset, size_t bytes, bool is_writable) {
  if (bytes >= kMinLeasedBytes) {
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

}  // namespace

Result<void*> take_snapshot(int file, uint64_t offset, size_t bytes, bool is_writable) {
  if (bytes >= kMinLeasedBytes && !is_writable) {
    if (void* mapping = map_leased(file, offset, bytes)) return mapping;
  }
  return copy_to_memory(file, offset, bytes, is_writable);
}

Result<MappedFile> map_file(const std::string& path) {
  const Result<OpenFile> file = open_file(path);
  if (!file.ok()) return wrap(file, "'{}': {}", path);
  TWITE_REQUIRE(file->type == FileType::kRegular, "it is no regular file");
  TWITE_REQUIRE(file->bytes > 0 && file->bytes <= PTRDIFF_MAX, "it has {} bytes", file->bytes);
  const auto size = static_cast<size_t>(file->bytes);
  void* data = map_leased(file->descriptor.number(), 0, size);
  if (data == nullptr) {
    TWITE_ASSIGN(data, copy_to_memory(file->descriptor.number(), 0, size, /*is_writable=*/false));
  }
  return MappedFile{{data, [size](void* begin) { release_snapshot(begin, size); }},
                    {static_cast<const char*>(data), size}};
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
