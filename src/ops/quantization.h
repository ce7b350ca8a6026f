#pragma once

// The roundings of quantized arithmetic. Plain and tuned kernels both follow these definitions, in
// float32 and without fused multiply-adds, which is what makes their 8-bit results identical.

#include <cstdint>
#include <limits>
#include <vector>

#include "ops/tensor.h"
#include "tensorflow/lite/c/builtin_op_data.h"

namespace twite::ops {

struct Quantization {
  float scale = 1;
  int32_t zero_point = 0;

  float to_real(int32_t value) const { return static_cast<float>(value - zero_point) * scale; }
  friend bool operator==(const Quantization&, const Quantization&) = default;
};

// Turns a float into an integer of at most 16 bits: multiply, clamp, round to nearest even, and add
// the zero point. NaN gives `min`.
struct Rounding {
  float multiplier = 1;
  int32_t zero_point = 0;
  int32_t min = 0;
  int32_t max = 0;

  int32_t operator()(float value) const {
    constexpr float kDropsFraction = 0x1.8p23F;
    const auto low = static_cast<float>(min - zero_point);
    const auto high = static_cast<float>(max - zero_point);
    value *= multiplier;
    value = value > low ? value : low;
    value = value < high ? value : high;
    return static_cast<int32_t>(value + kDropsFraction - kDropsFraction) + zero_point;
  }
  friend bool operator==(const Rounding&, const Rounding&) = default;
};

// A fused activation. NaN passes through.
struct Clamp {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  float operator()(float value) const { return value < min ? min : value > max ? max : value; }
  friend bool operator==(const Clamp&, const Clamp&) = default;
};

// As the file format spells it.
const char* activation_name(TfLiteFusedActivation activation);

// Fails for the activations that are no clamp.
Result<Clamp> clamp_for(TfLiteFusedActivation activation);

// Null unless `tensor` has at least one scale of this kind.
const TfLiteAffineQuantization* affine_of(Tensor tensor);

bool is_quantized(Tensor tensor);
// Whether its scales lie in another tensor, as those of blocks do.
bool has_scale_table(Tensor tensor);
// Whether it has scales of any kind. A scale of 0 is none, and nor is one on a type that holds real
// numbers itself.
bool has_scale(Tensor tensor);
// Whether it has a single scale for all of its elements.
bool has_one_scale(Tensor tensor);
// Whether that scale is 1, with zero point 0.
bool has_unit_scale(Tensor tensor);
// Whether both have one type, and a single scale and zero point in common.
bool is_quantized_alike(Tensor a, Tensor b);

// The range of an integer type, of at most 32 bits.
struct LevelRange {
  int64_t min;
  int64_t max;
};
LevelRange limits_of(TfLiteType type);

// The one scale and zero point of `tensor`, checked: the scale is positive and finite, and the zero
// point is a value of the tensor's type.
Result<Quantization> quantization_of(Tensor tensor, const char* role);

// The rounding of real values into the int8, uint8 or int16 tensor `output`, within `activation`.
// An elementwise operator converts its inputs with `to_real`, computes in float32, and applies
// this.
Result<Rounding> rounding_into(Tensor output, TfLiteFusedActivation activation = kTfLiteActNone);

// The quantization of each of the channels along `axis`, repeated if the tensor has only one.
Result<std::vector<Quantization>> channel_quantization_of(Tensor weights, int axis,
                                                          const char* role);

// The `Rounding::multiplier` for a sum of products. An 8-bit convolution or matrix product adds
// (input - zero point) * (weight - zero point) and the bias in 32 bits that wrap around, converts
// the sum to float32, and rounds it with this multiplier.
inline float product_multiplier(float input_scale, float weight_scale, float output_scale) {
  return static_cast<float>(double{input_scale} * weight_scale / output_scale);
}

// The `Rounding::multiplier` for the mean of `count` values of (input - zero point), added in the
// same way. A count of 1 gives their sum.
inline float mean_multiplier(float input_scale, int64_t count, float output_scale) {
  return static_cast<float>(input_scale / (static_cast<double>(count) * output_scale));
}

}  // namespace twite::ops
