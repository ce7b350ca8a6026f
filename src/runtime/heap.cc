#include "runtime/heap.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace twite {

void Block::Release::operator()(void* memory) const {
  if (allocator) {
    allocator->deallocate(allocator->data, memory, bytes, kTensorAlignment);
  } else {
    std::free(memory);
  }
}

Status Heap::set_allocator(TfLiteAllocator* allocator) {
  TWITE_REQUIRE(!used_, "The allocator cannot be changed once tensors have been allocated.");
  TWITE_REQUIRE(!allocator || (allocator->allocate && allocator->deallocate),
                "An allocator needs both `allocate` and `deallocate`.");
  allocator_ = allocator;
  return {};
}

TfLiteAllocator* Heap::use_allocator() {
  used_.store(true, std::memory_order_relaxed);
  return allocator_;
}

Status Heap::allocate(size_t bytes, Block& block) {
  block = Block();
  Charge charge(bytes);
  TfLiteAllocator* allocator = use_allocator();
  size_t room = bytes + kBlockPadding + kTensorAlignment;
  void* memory = nullptr;
  if (bytes < PTRDIFF_MAX / 2) {
    // Unlike an aligned allocation and memset, calloc leaves large blocks untouched until used.
    memory = allocator ? allocator->allocate(allocator->data, room, kTensorAlignment)
                       : std::calloc(room, 1);
  }
  TWITE_REQUIRE_OR(memory != nullptr,
                   exhausted("Out of memory: could not allocate {} bytes for tensors.", bytes));
  if (allocator) std::memset(memory, 0, room);
  block.charge_ = std::move(charge);
  block.memory_ = {memory, Block::Release{allocator, room}};
  block.data_ = static_cast<char*>(std::align(kTensorAlignment, bytes, memory, room));
  block.size_ = bytes;
  return {};
}

}  // namespace twite
