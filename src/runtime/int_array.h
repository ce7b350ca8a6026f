// Views and owners for TfLiteIntArray.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "model/owned.h"
#include "tensorflow/lite/c/common.h"

namespace twite {

using Ints = std::span<const int>;
using OwnedInts = std::unique_ptr<TfLiteIntArray, FreeWith<TfLiteIntArrayFree>>;

// Null reads as empty.
inline Ints ints_of(const TfLiteIntArray* array) {
  return array ? Ints(array->data, array->size) : Ints();
}

inline OwnedInts copy_ints(Ints values) {
  OwnedInts array(must_allocate(TfLiteIntArrayCreate(static_cast<int>(values.size()))));
  std::copy(values.begin(), values.end(), array->data);
  return array;
}

inline bool same_ints(Ints a, Ints b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

// Visits the indices in a list of tensors, leaving out those of omitted ones.
template <class Visit>
void for_each_tensor(Ints tensors, Visit visit) {
  for (const int tensor : tensors) {
    if (tensor != kTfLiteOptionalTensor) visit(tensor);
  }
}

}  // namespace twite
