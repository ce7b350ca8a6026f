// The resolvers that know every built-in operator.
#pragma once

#include "tensorflow/lite/model.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite::ops::builtin {

// Every built-in operator, with the `cpu` delegate applied by default.
class TWITE_API BuiltinOpResolver : public MutableOpResolver {
 public:
  BuiltinOpResolver();
};

// The same operators with no delegate: each node stays in the plan, and runs on the tuned kernels
// by itself.
class TWITE_API BuiltinOpResolverWithoutDefaultDelegates : public BuiltinOpResolver {
 public:
  BuiltinOpResolverWithoutDefaultDelegates();
};

// The same as BuiltinOpResolver. The flag has no effect, because a uint8 operator gives the same
// answer inside the delegate as outside it.
class TWITE_API BuiltinOpResolverWithXNNPACK : public BuiltinOpResolver {
 public:
  explicit BuiltinOpResolverWithXNNPACK(bool enable_xnnpack_unsigned_quantized = true);
};

}  // namespace tflite::ops::builtin
