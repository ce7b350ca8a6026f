#include "base/platform/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace twite {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;
// How much of a last huge page may go unused. One is provided eight times as fast as its small
// pages.
constexpr size_t kMaxSpareBytes = kHugePageBytes / 4;
// For fewer, the system call costs as much as the faults.
constexpr size_t kMinPopulatedBytes = size_t{16} << 10;
// MADV_POPULATE_WRITE, which older headers lack. Linux before 5.14 refuses it, at no harm.
constexpr int kPopulateWrite = 23;

std::byte* align_down(std::byte* address, size_t alignment) {
  return address - reinterpret_cast<uintptr_t>(address) % alignment;
}

std::byte* align_up(std::byte* address, size_t alignment) {
  return align_down(address + alignment - 1, alignment);
}

std::byte* map_at_huge_page(size_t bytes) {
  if (bytes > PTRDIFF_MAX - kHugePageBytes) throw std::bad_alloc();
  const size_t room = bytes + kHugePageBytes;
  void* mapping = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  auto* first = static_cast<std::byte*>(mapping);
  std::byte* begin = align_up(first, kHugePageBytes);
  std::byte* end = align_up(begin + bytes, page_bytes());
  if (begin > first) munmap(first, begin - first);
  munmap(end, first + room - end);
  madvise(begin, bytes, MADV_HUGEPAGE);
  return begin;
}

}  // namespace

size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

Pages::Pages(size_t bytes) : size_(bytes) {
  const size_t spare = -bytes % kHugePageBytes;
  if (spare <= kMaxSpareBytes && bytes < PTRDIFF_MAX) bytes += spare;
  if (bytes < kHugePageBytes) {
    small_ = AlignedBuffer(bytes);
  } else {
    mapping_charge_.resize(bytes);
    mapping_ = {map_at_huge_page(bytes), Unmapper{bytes}};
  }
}

void Pages::Unmapper::operator()(std::byte* data) const { munmap(data, bytes); }

void Pages::populate(size_t offset, size_t bytes) const {
  if (bytes < kMinPopulatedBytes) return;
  std::byte* begin = align_down(data() + offset, page_bytes());
  madvise(begin, data() + offset + bytes - begin, kPopulateWrite);
}

void Pages::discard(size_t offset, size_t bytes) const {
  if (!mapping_) return;
  std::byte* begin = align_up(data() + offset, page_bytes());
  std::byte* end = align_down(data() + offset + bytes, page_bytes());
  if (begin < end) madvise(begin, end - begin, MADV_DONTNEED);
}

}  // namespace twite
