#pragma once

// Quantized arithmetic. An integer q stands for the real number (q - zero_point) * scale. Each
// result is rounded once, and the problem is to get the same integer from every kernel, plain or
// tuned, on every processor. So sums are exact, in integers, and everything after them is defined
// here: in float32, with ties to even and without fused multiply-adds, which every instruction set
// does alike. That step is called requantization.
//
// A product of two terms, with these scales and zero points:
//
//   input    scale 0.5, zero point 10      q = [14, 7]        real [2, -1.5]
//   weights  scale 0.25, zero point 0      q = [3, -8]        real [0.75, -2]
//   output   scale 0.2, zero point -5                         real 4.5
//
//   sum         (14 - 10) * 3 + (7 - 10) * -8 = 36
//   multiplier  0.5 * 0.25 / 0.2 = 0.625
//   result      round(36 * 0.625) - 5 = round(22.5) - 5 = 17
//
// A kernel may instead add up 14 * 3 + 7 * -8 and subtract 10 * (3 - 8), the zero-point correction,
// which is known beforehand. That gives the same 36, even where the sums wrap around on the way.

#include <cstdint>
#include <limits>

namespace twite {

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
    // Floats from 2^23 to 2^24 are whole, so adding their middle rounds, for either sign.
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

}  // namespace twite
