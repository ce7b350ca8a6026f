#include "ops/recurrent/fixed_point.h"

#include <array>
#include <cmath>

#include "ops/elementwise/map.h"

namespace twite::ops {
namespace {

// Below, a number has 15 fractional bits unless its name or a comment says otherwise.
constexpr int16_t kOne = 32767;
constexpr int16_t kOneQ2 = 1 << 13;

constexpr int16_t fixed(double value, int integer_bits = 0) {
  const double scaled = value * (1 << (15 - integer_bits));
  return static_cast<int16_t>(scaled < 0 ? scaled - 0.5 : scaled + 0.5);
}

int16_t clamped(int32_t value) {
  return static_cast<int16_t>(std::min(std::max(value, -32768), 32767));
}

// For x in [-1/4, 0): four terms of the series around -1/8.
int16_t exp_near_zero(int16_t x) {
  constexpr int16_t kAtCentre = fixed(0.8824969025845955);
  const auto d = static_cast<int16_t>(x + fixed(0.125));
  const int16_t square = fixed_product(d, d);
  const auto high = static_cast<int16_t>(shift_rounding<int32_t>(fixed_product(square, square), 2) +
                                         fixed_product(square, d));
  const int32_t curve = shift_rounding<int32_t>(fixed_product(high, fixed(1.0 / 3)) + square, 1);
  return clamped(kAtCentre + fixed_product(kAtCentre, static_cast<int16_t>(d + curve)));
}

// exp(-|x|) for x other than zero, with `integer_bits` from 1 to 7. Each set bit of the whole
// quarters contributes one factor.
void decay(int integer_bits, const int16_t* in, int64_t count, int16_t* out) {
  constexpr std::array<int16_t, 7> kFactors = {fixed(0.7788007830714049), fixed(0.6065306597126334),
                                               fixed(0.3678794411714423), fixed(0.1353352832366127),
                                               fixed(0.0183156388887342), fixed(0.0003354626279025),
                                               fixed(0.0000001125351747)};
  const int quarter_bit = 13 - integer_bits;
  const auto one = [=](int16_t x) {
    const int32_t distance = (x < 0 ? -x : x) - 1;
    const int32_t rest = -1 - (distance & ((1 << quarter_bit) - 1));
    const auto quarters = static_cast<int16_t>(distance >> quarter_bit);
    int16_t result = exp_near_zero(static_cast<int16_t>(rest * (1 << integer_bits)));
#pragma GCC unroll 7
    for (size_t bit = 0; bit < kFactors.size(); ++bit) {
      result = (quarters & 1 << bit) != 0 ? fixed_product(result, kFactors[bit]) : result;
    }
    return quarters >= 1 << kFactors.size() ? int16_t{0} : result;
  };
  map(out, count, one, in);
}

// 2 / (1 + x) for x in [0, 1], with 2 integer bits: three Newton steps from the best straight line.
void twice_reciprocal(int16_t* values, int64_t count) {
  const auto one = [](int16_t x) {
    const auto half = static_cast<int16_t>((x + kOne + 1) >> 1);
    auto estimate =
        static_cast<int16_t>(fixed(48.0 / 17, 2) + fixed_product(half, fixed(-32.0 / 17, 2)));
#pragma GCC unroll 3
    for (int step = 0; step < 3; ++step) {
      const auto error = static_cast<int16_t>(kOneQ2 - fixed_product(half, estimate));
      estimate = static_cast<int16_t>(estimate + fixed_product(estimate, error) * 4);
    }
    return estimate;
  };
  map(values, count, one, values);
}

// Sets each output to `finish(x, 2 / (1 + exp(-|x|)))`, where x has `integer_bits`.
template <class Finish>
void through_reciprocal(int integer_bits, const int16_t* in, int64_t count, int16_t* out,
                        Finish finish) {
  std::array<int16_t, 128> reciprocals;
  for (int64_t first = 0; first < count; first += reciprocals.size()) {
    const int64_t length = std::min<int64_t>(count - first, reciprocals.size());
    decay(integer_bits, in + first, length, reciprocals.data());
    twice_reciprocal(reciprocals.data(), length);
    map(out + first, length, finish, in + first, reciprocals.data());
  }
}

}  // namespace

Multiplier::Multiplier(double factor) {
  if (!std::isnormal(factor) || factor < 0x1p-32) return;
  int exponent = 0;
  fraction_ = std::llround(std::frexp(factor, &exponent) * 0x1p31);
  left_ = std::clamp(exponent, 0, 31);
  right_ = std::max(-exponent, 0);
}

void fixed_logistic(const int16_t* in, int64_t count, int16_t* out) {
  through_reciprocal(kGateBits, in, count, out, [](int16_t x, int16_t reciprocal) {
    const int16_t upper = clamped(reciprocal * 2);
    return static_cast<int16_t>(x == 0 ? fixed(0.5) : x > 0 ? upper : kOne - upper);
  });
}

void fixed_tanh(int integer_bits, const int16_t* in, int64_t count, int16_t* out) {
  // One more integer bit doubles the argument.
  through_reciprocal(integer_bits + 1, in, count, out, [](int16_t x, int16_t reciprocal) {
    const int16_t magnitude = clamped((reciprocal - kOneQ2) * 4);
    return static_cast<int16_t>(x == 0 ? 0 : x > 0 ? magnitude : -magnitude);
  });
}

}  // namespace twite::ops
