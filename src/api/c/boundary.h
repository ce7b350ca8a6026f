// What every C function needs at the boundary: no exception out, no unchecked index in.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/guard.h"
#include "tensorflow/lite/c/c_api_types.h"

namespace twite {

// The status of `work`, or an error if `handle` is null or `work` throws.
template <class Work>
TfLiteStatus status_of(const void* handle, const Work& work) {
  return handle != nullptr ? guarded(work).value_or(kTfLiteError) : kTfLiteError;
}

// Whether a pointer and a count can be read as an array.
inline bool is_array(const void* elements, int count) {
  return count == 0 || (count > 0 && elements != nullptr);
}

template <class T, class Vector>
T element_or(const Vector& elements, int64_t index, T absent) {
  return index >= 0 && static_cast<size_t>(index) < elements.size() ? elements[index] : absent;
}

}  // namespace twite
