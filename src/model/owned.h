// Owners for the parts of the C structs. Whoever takes one over calls `release`.
#pragma once

#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

#include "tensorflow/lite/c/common.h"

namespace twite {

template <auto kFree>
struct FreeWith {
  template <class T>
  void operator()(T* object) const {
    kFree(object);
  }
};

struct Free {
  void operator()(void* block) const { std::free(block); }
};

template <class T>
using Malloced = std::unique_ptr<T, Free>;

using OwnedSparsity = std::unique_ptr<TfLiteSparsity, FreeWith<TfLiteSparsityFree>>;

class OwnedQuantization {
 public:
  OwnedQuantization() = default;
  explicit OwnedQuantization(TfLiteQuantization quantization) : value_(quantization) {}
  OwnedQuantization(OwnedQuantization&& other) noexcept : value_(other.release()) {}
  OwnedQuantization& operator=(OwnedQuantization&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~OwnedQuantization() { TfLiteQuantizationFree(&value_); }

  const TfLiteQuantization& get() const { return value_; }
  TfLiteQuantization release() { return std::exchange(value_, {}); }

 private:
  TfLiteQuantization value_ = {};
};

// Turns the null that a C allocation gives into the exception that `new` throws.
template <class T>
T* must_allocate(T* block) {
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

// Zeroed structs that `free` releases.
template <class T>
T* allocate_zeroed(size_t count = 1) {
  return static_cast<T*>(must_allocate(std::calloc(count, sizeof(T))));
}

}  // namespace twite
