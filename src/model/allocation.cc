#include "tensorflow/lite/allocation.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdlib>
#include <cstring>

#include "base/file.h"
#include "model/foreign_file.h"
#include "model/owned.h"
#include "model/snapshot.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace tflite {
namespace {

// Returns a new descriptor of a regular file, named by `path` or else open as `fd`, and sets
// `size`. On failure it reports why and returns -1.
int open_regular_file(const char* path, int fd, ErrorReporter& reporter, uint64_t& size) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int file = path != nullptr ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                   : fcntl(fd, F_DUPFD_CLOEXEC, 0);
  struct stat facts = {};
  const char* reason = nullptr;
  if (file < 0 || fstat(file, &facts) != 0) {
    reason = std::strerror(errno);
  } else if (S_ISDIR(facts.st_mode)) {
    reason = twite::describe_folder(file);
  } else if (!S_ISREG(facts.st_mode)) {
    reason = "It is not a regular file";
  } else {
    size = facts.st_size;
    return file;
  }
  if (path != nullptr) {
    reporter.Report("Could not open '%s'. %s.", path, reason);
  } else {
    reporter.Report("Could not use file descriptor %d. %s.", fd, reason);
  }
  if (file >= 0) close(file);
  return -1;
}

bool fits_address_space(uint64_t bytes, ErrorReporter& reporter) {
  if (bytes <= PTRDIFF_MAX) return true;
  reporter.Report("The model has %" PRIu64 " bytes, which a 32-bit program cannot hold.", bytes);
  return false;
}

const char* or_empty(const char* path) { return path != nullptr ? path : ""; }

}  // namespace

Allocation::Allocation(ErrorReporter* error_reporter, Type type)
    : error_reporter_(error_reporter != nullptr ? error_reporter : DefaultErrorReporter()),
      type_(type) {}

MMAPAllocation::MMAPAllocation(const char* filename, ErrorReporter* error_reporter,
                               bool map_private)
    : Allocation(error_reporter, Type::kMMap) {
  Map(or_empty(filename), -1, 0, nullptr, map_private);
}

MMAPAllocation::MMAPAllocation(const char* filename, size_t offset, size_t length,
                               ErrorReporter* error_reporter, bool map_private)
    : Allocation(error_reporter, Type::kMMap) {
  Map(or_empty(filename), -1, offset, &length, map_private);
}

MMAPAllocation::MMAPAllocation(int fd, ErrorReporter* error_reporter, bool map_private)
    : Allocation(error_reporter, Type::kMMap) {
  Map(nullptr, fd, 0, nullptr, map_private);
}

MMAPAllocation::MMAPAllocation(int fd, size_t offset, size_t length, ErrorReporter* error_reporter,
                               bool map_private)
    : Allocation(error_reporter, Type::kMMap) {
  Map(nullptr, fd, offset, &length, map_private);
}

void MMAPAllocation::Map(const char* filename, int fd, size_t offset, const size_t* length,
                         bool map_private) try {
  uint64_t file_size = 0;
  fd_ = open_regular_file(filename, fd, *error_reporter_, file_size);
  if (fd_ < 0) return;
  if (length == nullptr && file_size == 0) {
    error_reporter_->Report("%s: %s.", twite::kNotAModel, twite::describe_foreign_file("").c_str());
    return;
  }
  const uint64_t bytes = length != nullptr ? *length : file_size;
  if (bytes == 0 || offset > file_size || bytes > file_size - offset) {
    error_reporter_->Report("Could not map %" PRIu64 " bytes at offset %zu of a file of %" PRIu64
                            " bytes.",
                            bytes, offset, file_size);
    return;
  }
  if (!fits_address_space(bytes, *error_reporter_)) return;
  const size_t into_page = offset % sysconf(_SC_PAGESIZE);
  const twite::Result<void*> snapshot =
      twite::take_snapshot(fd_, offset - into_page, into_page + bytes, map_private);
  if (!snapshot.ok()) {
    error_reporter_->Report("Could not read the model's file. %s.", snapshot.message());
    return;
  }
  mapping_ = *snapshot;
  mapping_bytes_ = into_page + bytes;
  mapping_offset_ = offset - into_page;
  base_ = static_cast<const char*>(mapping_) + into_page;
  bytes_ = bytes;
} catch (const std::bad_alloc&) {
  // A constructor that throws would leave the descriptor open.
  error_reporter_->Report("Out of memory.");
}

MMAPAllocation::~MMAPAllocation() {
  if (mapping_ != nullptr) twite::release_snapshot(mapping_, mapping_bytes_);
  if (fd_ >= 0) close(fd_);
}

FileCopyAllocation::FileCopyAllocation(const char* filename, ErrorReporter* error_reporter)
    : Allocation(error_reporter, Type::kFileCopy) {
  uint64_t size = 0;
  const twite::Descriptor file(open_regular_file(or_empty(filename), -1, *error_reporter_, size));
  if (file.number() < 0 || !fits_address_space(size, *error_reporter_)) return;
  twite::Malloced<void> copy(std::malloc(size + 1));  // Not null for an empty file.
  const twite::Status status = copy ? twite::read_unchanged(file.number(), 0, copy.get(), size)
                                    : twite::invalid("Out of memory");
  if (!status.ok()) {
    error_reporter_->Report("Could not read '%s'. %s.", filename, status.message());
    return;
  }
  copy_ = copy.release();
  bytes_ = size;
}

FileCopyAllocation::~FileCopyAllocation() { std::free(copy_); }

MemoryAllocation::MemoryAllocation(const void* ptr, size_t num_bytes, ErrorReporter* error_reporter)
    : Allocation(error_reporter, Type::kMemory), base_(ptr), bytes_(num_bytes) {
  if (ptr == nullptr) error_reporter_->Report("The model's buffer is null.");
}

}  // namespace tflite
