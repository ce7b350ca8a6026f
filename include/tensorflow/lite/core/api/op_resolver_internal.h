#pragma once

#include "tensorflow/lite/core/api/op_resolver.h"

namespace tflite {

// Reads what an OpResolver keeps private.
class OpResolverInternal {
 public:
  OpResolverInternal() = delete;

  static bool MayContainUserDefinedOps(const OpResolver& op_resolver) {
    return op_resolver.MayContainUserDefinedOps();
  }
};

}  // namespace tflite
