// The functions of common.h that allocate, copy and free a tensor's data.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tensorflow/lite/c/common.h"

namespace {

// Vector kernels may read this far past the end of a tensor.
constexpr size_t kTailBytes = 16;
constexpr size_t kAlignment = alignof(std::max_align_t);  // As from `malloc`.

bool owns_heap_data(const TfLiteTensor& tensor) {
  return tensor.allocation_type == kTfLiteDynamic || tensor.allocation_type == kTfLitePersistentRo;
}

void* allocate(size_t bytes, TfLiteAllocator* allocator) {
  if (allocator == nullptr) return std::malloc(bytes + kTailBytes);
  return allocator->allocate(allocator->data, bytes + kTailBytes, kAlignment);
}

void deallocate(void* block, size_t bytes, TfLiteAllocator* allocator) {
  if (allocator == nullptr) {
    std::free(block);
  } else if (block != nullptr) {
    allocator->deallocate(allocator->data, block, bytes + kTailBytes, kAlignment);
  }
}

// On failure the old block stays valid.
void* reallocate(void* block, size_t old_bytes, size_t bytes, TfLiteAllocator* allocator) {
  if (allocator == nullptr) return std::realloc(block, bytes + kTailBytes);
  if (allocator->reallocate != nullptr) {
    return allocator->reallocate(allocator->data, block, old_bytes + kTailBytes, bytes + kTailBytes,
                                 kAlignment);
  }
  void* moved = allocate(bytes, allocator);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, block, std::min(old_bytes, bytes));
  deallocate(block, old_bytes, allocator);
  return moved;
}

TfLiteStatus copy_data(const TfLiteTensor& from, TfLiteTensor& to) {
  if (from.allocation_type == kTfLiteVariantObject) {
    const auto* object = static_cast<const VariantData*>(from.data.data);
    if (to.allocation_type != kTfLiteVariantObject || object == nullptr) TfLiteTensorDataFree(&to);
    to.allocation_type = kTfLiteVariantObject;
    auto* const old = static_cast<VariantData*>(std::exchange(to.data.data, nullptr));
    if (object != nullptr) to.data.data = object->CloneTo(old);
  } else if (from.bytes != 0) {
    if (from.data.data == nullptr || to.data.data == nullptr) return kTfLiteError;
    std::memmove(to.data.data, from.data.data, from.bytes);
  }
  return kTfLiteOk;
}

}  // namespace

void TfLiteTensorDataFreeWithAllocator(TfLiteTensor* t, TfLiteAllocator* allocator) {
  if (t->allocation_type == kTfLiteVariantObject) {
    delete static_cast<VariantData*>(t->data.data);
  } else if (owns_heap_data(*t)) {
    deallocate(t->data.data, t->bytes, allocator);
  }
  t->data.data = nullptr;
}

void TfLiteTensorDataFree(TfLiteTensor* t) { TfLiteTensorDataFreeWithAllocator(t, nullptr); }

TfLiteStatus TfLiteTensorResizeMaybeCopyWithAllocator(size_t num_bytes, TfLiteTensor* tensor,
                                                      bool preserve_data,
                                                      TfLiteAllocator* allocator) {
  if (!owns_heap_data(*tensor)) return kTfLiteOk;
  if (num_bytes > PTRDIFF_MAX - kTailBytes) return kTfLiteError;

  // An allocator is told the size of each block that it gets back, so only `malloc`'s may shrink
  // in place.
  const bool fits = allocator == nullptr ? num_bytes <= tensor->bytes : num_bytes == tensor->bytes;
  if (tensor->data.data == nullptr || !fits) {
    if (!preserve_data) TfLiteTensorDataFreeWithAllocator(tensor, allocator);
    void* block = tensor->data.data == nullptr
                      ? allocate(num_bytes, allocator)
                      : reallocate(tensor->data.data, tensor->bytes, num_bytes, allocator);
    if (block == nullptr) return kTfLiteError;
    tensor->data.data = block;
  }
  tensor->bytes = num_bytes;
  return kTfLiteOk;
}

TfLiteStatus TfLiteTensorResizeMaybeCopy(size_t num_bytes, TfLiteTensor* tensor,
                                         bool preserve_data) {
  return TfLiteTensorResizeMaybeCopyWithAllocator(num_bytes, tensor, preserve_data, nullptr);
}

TfLiteStatus TfLiteTensorReallocWithAllocator(size_t num_bytes, TfLiteTensor* tensor,
                                              TfLiteAllocator* allocator) {
  return TfLiteTensorResizeMaybeCopyWithAllocator(num_bytes, tensor, true, allocator);
}

TfLiteStatus TfLiteTensorRealloc(size_t num_bytes, TfLiteTensor* tensor) {
  return TfLiteTensorReallocWithAllocator(num_bytes, tensor, nullptr);
}

TfLiteStatus TfLiteTensorCopy(const TfLiteTensor* src, TfLiteTensor* dst) {
  if (src == nullptr || dst == nullptr || src == dst) return kTfLiteOk;
  if (src->bytes != dst->bytes) return kTfLiteError;
  TF_LITE_ENSURE_STATUS(copy_data(*src, *dst));
  if (!TfLiteIntArrayEqual(src->dims, dst->dims)) {
    TfLiteIntArrayFree(dst->dims);
    dst->dims = TfLiteIntArrayCopy(src->dims);
  }
  dst->type = src->type;
  dst->delegate = src->delegate;
  dst->buffer_handle = src->buffer_handle;
  dst->data_is_stale = src->data_is_stale;
  return kTfLiteOk;
}
