#include "tensorflow/lite/allocation.h"

#include <cstdlib>
#include <string>

#include "base/guard.h"
#include "base/platform/file.h"
#include "base/platform/kept_descriptor.h"
#include "base/platform/pages.h"
#include "base/platform/snapshot.h"
#include "model/foreign_file.h"
#include "model/owned.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace tflite {
namespace {

using twite::OpenFile;
using twite::Result;
using twite::Status;

Result<OpenFile> if_regular(Result<OpenFile> file) {
  if (!file.ok()) return file;
  TWITE_REQUIRE(file->type != twite::FileType::kFolder, "{}",
                twite::describe_folder(file->descriptor));
  TWITE_REQUIRE(file->type == twite::FileType::kRegular, "It is not a regular file");
  return file;
}

Result<OpenFile> open_model_file(const char* path) {
  Result<OpenFile> file = if_regular(twite::open_file(path));
  if (!file.ok()) return twite::wrap(file, "Could not open '{}'. {}.", path);
  return file;
}

Result<OpenFile> duplicate_model_file(int fd) {
  Result<OpenFile> file = if_regular(twite::duplicate_file(fd));
  if (!file.ok()) return twite::wrap(file, "Could not use file descriptor {}. {}.", fd);
  return file;
}

Status check_fits_address_space(uint64_t bytes) {
  TWITE_REQUIRE_OR(
      bytes <= PTRDIFF_MAX,
      twite::exhausted("The model has {} bytes, which a 32-bit program cannot hold.", bytes));
  return {};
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
                         bool map_private) {
  const auto map = [&]() -> Status {
    TWITE_ASSIGN(OpenFile file, filename ? open_model_file(filename) : duplicate_model_file(fd));
    TWITE_REQUIRE(length != nullptr || file.bytes > 0, "{}: {}.", twite::kNotAModel,
                  twite::describe_foreign_file(""));
    const uint64_t bytes = length != nullptr ? *length : file.bytes;
    // `format` would print the largest of these as negative.
    TWITE_REQUIRE(bytes > 0 && offset <= file.bytes && bytes <= file.bytes - offset,
                  "Could not map {} bytes at offset {} of a file of {} bytes.",
                  std::to_string(bytes), std::to_string(offset), file.bytes);
    TWITE_TRY(check_fits_address_space(bytes));
    const size_t into_page = offset % twite::page_bytes();
    const Result<void*> snapshot = twite::take_snapshot(
        file.descriptor.number(), offset - into_page, into_page + bytes, map_private);
    if (!snapshot.ok()) return twite::wrap(snapshot, "Could not read the model's file. {}.");
    mapping_ = *snapshot;
    mapping_bytes_ = into_page + bytes;
    mapping_offset_ = offset - into_page;
    fd_ = twite::keep_descriptor(std::move(file.descriptor), this);
    base_ = static_cast<const char*>(mapping_) + into_page;
    bytes_ = bytes;
    return {};
  };
  // A constructor that throws would leave the file mapped.
  if (const Status status = twite::guarded(map); !status.ok())
    error_reporter_->Report("%s", status.message());
}

MMAPAllocation::~MMAPAllocation() {
  twite::close_kept_descriptor(fd_, this);
  if (mapping_ != nullptr) twite::release_snapshot(mapping_, mapping_bytes_);
}

FileCopyAllocation::FileCopyAllocation(const char* filename, ErrorReporter* error_reporter)
    : Allocation(error_reporter, Type::kFileCopy) {
  const auto read = [&]() -> Status {
    TWITE_ASSIGN(const OpenFile file, open_model_file(or_empty(filename)));
    TWITE_TRY(check_fits_address_space(file.bytes));
    twite::Malloced<void> copy(std::malloc(file.bytes + 1));  // Not null for an empty file.
    const Status status =
        copy ? twite::read_unchanged(file.descriptor.number(), 0, copy.get(), file.bytes)
             : twite::exhausted("Out of memory");
    if (!status.ok()) return twite::wrap(status, "Could not read '{}'. {}.", filename);
    copy_ = copy.release();
    bytes_ = file.bytes;
    return {};
  };
  if (const Status status = twite::guarded(read); !status.ok())
    error_reporter_->Report("%s", status.message());
}

FileCopyAllocation::~FileCopyAllocation() { std::free(copy_); }

MemoryAllocation::MemoryAllocation(const void* ptr, size_t num_bytes, ErrorReporter* error_reporter)
    : Allocation(error_reporter, Type::kMemory), base_(ptr), bytes_(num_bytes) {
  if (ptr == nullptr) error_reporter_->Report("The model's buffer is null.");
}

}  // namespace tflite
