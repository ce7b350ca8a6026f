#pragma once

#include "tensorflow/lite/c/builtin_op_data.h"

namespace twite::ops {

// What arithmetic, convolutions and pools make of a fused activation. Like TensorFlow Lite's, they
// only clamp, and pass over any other.
constexpr TfLiteFusedActivation clamp_or_none(TfLiteFusedActivation activation) {
  const bool clamps = activation == kTfLiteActRelu || activation == kTfLiteActReluN1To1 ||
                      activation == kTfLiteActRelu6;
  return clamps ? activation : kTfLiteActNone;
}

}  // namespace twite::ops
