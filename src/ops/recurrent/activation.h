#pragma once

#include <cstdint>

#include "tensorflow/lite/c/builtin_op_data.h"

namespace twite::ops {

// Applies any of the fused activations. `out` may be `in`.
void activate(TfLiteFusedActivation activation, const float* in, int64_t count, float* out);

// Keeps `values` within `limit` of zero, unless the limit is zero.
void clip(float limit, float* values, int64_t count);

}  // namespace twite::ops
