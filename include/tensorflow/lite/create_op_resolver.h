// The resolver that the C API starts from.
#pragma once

#include <memory>

#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite {

// A new BuiltinOpResolver.
TFL_CAPI_EXPORT std::unique_ptr<MutableOpResolver> CreateOpResolver();

}  // namespace tflite
