// The int and float arrays of common.h.
#include <algorithm>
#include <cstdlib>

#include "tensorflow/lite/c/common.h"

namespace {

template <class Array>
size_t size_in_bytes(int size) {
  return size < 0 ? 0 : sizeof(Array) + sizeof(Array::data[0]) * size;
}

template <class Array>
Array* create(int size) {
  if (size < 0) return nullptr;
  auto* array = static_cast<Array*>(std::malloc(size_in_bytes<Array>(size)));
  if (array != nullptr) array->size = size;
  return array;
}

template <class Array>
Array* copy(const Array* source) {
  if (source == nullptr) return nullptr;
  auto* array = create<Array>(source->size);
  if (array != nullptr) std::copy_n(source->data, source->size, array->data);
  return array;
}

}  // namespace

size_t TfLiteIntArrayGetSizeInBytes(int size) { return size_in_bytes<TfLiteIntArray>(size); }
TfLiteIntArray* TfLiteIntArrayCreate(int size) { return create<TfLiteIntArray>(size); }
TfLiteIntArray* TfLiteIntArrayCopy(const TfLiteIntArray* src) { return copy(src); }
void TfLiteIntArrayFree(TfLiteIntArray* a) { std::free(a); }

int TfLiteIntArrayEqual(const TfLiteIntArray* a, const TfLiteIntArray* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return TfLiteIntArrayEqualsArray(a, b->size, b->data);
}

int TfLiteIntArrayEqualsArray(const TfLiteIntArray* a, int b_size, const int* b_data) {
  if (a == nullptr) return b_size == 0;
  return a->size == b_size && std::equal(a->data, a->data + a->size, b_data);
}

int TfLiteFloatArrayGetSizeInBytes(int size) {
  return static_cast<int>(size_in_bytes<TfLiteFloatArray>(size));
}
TfLiteFloatArray* TfLiteFloatArrayCreate(int size) { return create<TfLiteFloatArray>(size); }
TfLiteFloatArray* TfLiteFloatArrayCopy(const TfLiteFloatArray* src) { return copy(src); }
void TfLiteFloatArrayFree(TfLiteFloatArray* a) { std::free(a); }
