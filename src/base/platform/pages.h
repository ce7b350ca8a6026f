#pragma once

#include <cstddef>
#include <memory>

#include "base/aligned_buffer.h"

namespace twite {

size_t page_bytes();

// Uninitialized memory, aligned as an AlignedBuffer, of which nearly all is going to be written.
// Page faults are most of what such memory costs, so it uses huge pages where the system offers
// them and they are nearly filled. It counts against the memory limit. Allocation throws
// std::bad_alloc.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t bytes);

  std::byte* data() const { return mapping_ ? mapping_.get() : small_.data(); }
  size_t size() const { return size_; }

  // Has the system provide a range at once, for less than a fault on each page would cost.
  void populate(size_t offset, size_t bytes) const;
  // The range will not be used again, so the system may have the pages that lie wholly inside it.
  void discard(size_t offset, size_t bytes) const;

 private:
  struct Unmapper {
    size_t bytes;
    void operator()(std::byte* data) const;
  };

  AlignedBuffer small_;
  Charge mapping_charge_;
  std::unique_ptr<std::byte, Unmapper> mapping_;
  size_t size_ = 0;
};

}  // namespace twite
