// The resolver for checking answers.
#pragma once

#include "tensorflow/lite/model.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite::ops::builtin {

// Every built-in operator on its plain kernel, which is slow and defines its meaning.
class TWITE_API BuiltinRefOpResolver : public MutableOpResolver {
 public:
  BuiltinRefOpResolver();
};

}  // namespace tflite::ops::builtin
