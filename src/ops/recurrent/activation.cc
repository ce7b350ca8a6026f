#include "ops/recurrent/activation.h"

#include <bit>
#include <cmath>

#include "ops/elementwise/map.h"
#include "ops/quantization.h"

namespace twite::ops {
namespace {

// exp(x) - 1 to a few units in the last place, for x up to 87. Unlike libm's, it vectorizes.
[[gnu::always_inline]] inline float exp_minus_one(float x) {
  constexpr float kDropsFraction = 0x1.8p23F;
  constexpr float kLog2High = 0x1.62ep-1F;  // Short enough for its multiples to be exact.
  constexpr float kLog2Low = 0x1.0bfbe8p-15F;
  x = Clamp{-87, 87}(x);
  const float shifted = x * 1.44269504F + kDropsFraction;
  const float exponent = shifted - kDropsFraction;
  const float r = x - exponent * kLog2High - exponent * kLog2Low;
  const float tail = 1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040));
  const float series = r + r * r * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * tail)));
  const auto power = std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127) << 23);
  return power * series + (power - 1);
}

}  // namespace

void activate(TfLiteFusedActivation activation, const float* in, int64_t count, float* out) {
  if (activation == kTfLiteActSigmoid) {
    map(
        out, count, [](float x) { return 1 / (2 + exp_minus_one(-x)); }, in);
  } else if (activation == kTfLiteActTanh) {
    const auto tanh = [](float x) {
      const float growth = exp_minus_one(2 * x);
      return growth / (growth + 2);
    };
    map(out, count, tanh, in);
  } else if (activation == kTfLiteActSignBit) {
    for (int64_t i = 0; i < count; ++i) out[i] = std::signbit(in[i]) ? 1 : 0;
  } else {
    const Result<Clamp> clamp = clamp_for(activation);
    map(out, count, clamp.ok() ? *clamp : Clamp{}, in);
  }
}

void clip(float limit, float* values, int64_t count) {
  if (limit > 0) map(values, count, Clamp{-limit, limit}, values);
}

}  // namespace twite::ops
