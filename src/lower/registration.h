#pragma once

#include "lower/lowerings.h"
#include "ops/operator.h"
#include "tensorflow/lite/c/common.h"

namespace twite::lower {

using InitFunction = void* (*)(TfLiteContext*, const char*, size_t);

void* create_node(const ops::Operator& op, Lowering lowering);
TfLiteRegistration registration_with(InitFunction init);

// The registration of an operator. Where no delegate takes a node, it runs by itself on the tuned
// kernels if it has a lowering, and otherwise on the plain one.
template <const ops::Operator& Op, Lowering Lower>
TfLiteRegistration* registration() {
  static TfLiteRegistration registration =
      registration_with([](TfLiteContext*, const char*, size_t) { return create_node(Op, Lower); });
  return &registration;
}

// A copy of such a registration that runs the plain kernel alone.
TfLiteRegistration without_tuning(const TfLiteRegistration& registration);

}  // namespace twite::lower
