// The resolver that the C API starts from.
#pragma once

#include <memory>

#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite {

// A new BuiltinOpResolver.
TWITE_API std::unique_ptr<MutableOpResolver> CreateOpResolver();

}  // namespace tflite
