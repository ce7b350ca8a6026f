#pragma once

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite {

// Registers `op`, built-in or custom, under its own version or under a range of versions. It is
// borrowed, and must outlive the interpreters that use it.
TWITE_API void AddOp(MutableOpResolver* resolver, const TfLiteOperator* op);
TWITE_API void AddOp(MutableOpResolver* resolver, const TfLiteOperator* op, int min_version,
                     int max_version);

}  // namespace tflite
