#pragma once

#include "tensorflow/lite/c/common.h"

namespace tflite {
class Subgraph;
}

namespace twite {

// The context through which kernels and delegates call back into `subgraph`. It has no tensors yet.
TfLiteContext make_context(tflite::Subgraph& subgraph);

// Whether this copy of the library made the context.
bool is_own_context(const TfLiteContext& context);

}  // namespace twite
