#pragma once

// Kernels apply the fused activations that are clamps. The others, TANH and SIGN_BIT, they leave to
// the guard of ops/real_valued.h.

#include "ops/node.h"
#include "tensorflow/lite/c/builtin_op_data.h"

namespace twite::ops {

constexpr TfLiteFusedActivation clamp_or_none(TfLiteFusedActivation activation) {
  const bool clamps = activation == kTfLiteActRelu || activation == kTfLiteActReluN1To1 ||
                      activation == kTfLiteActRelu6;
  return clamps ? activation : kTfLiteActNone;
}

constexpr TfLiteFusedActivation curve_or_none(TfLiteFusedActivation activation) {
  return clamp_or_none(activation) == kTfLiteActNone ? activation : kTfLiteActNone;
}

// These read a node whose options are `Params`.
template <class Params>
TfLiteFusedActivation activation_in(const Node& node) {
  return node.params<Params>().activation;
}
template <class Params>
TfLiteFusedActivation clamp_in(const Node& node) {
  return clamp_or_none(activation_in<Params>(node));
}
template <class Params>
TfLiteFusedActivation curve_in(const Node& node) {
  return curve_or_none(activation_in<Params>(node));
}

}  // namespace twite::ops
