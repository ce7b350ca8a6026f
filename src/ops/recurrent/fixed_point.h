#pragma once

// The arithmetic of the integer LSTM and SVDF. Their state feeds every rounding back into the next
// step, so to stay within one level of TensorFlow Lite they round as it does, and not as
// ops/quantization.h says. It is all in integers, and so the same on every machine.

#include <algorithm>
#include <cstdint>
#include <limits>

namespace twite::ops {

template <class T>
constexpr T saturate(int64_t value) {
  return static_cast<T>(
      std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// Divides by 2^bits. Halves round away from zero.
template <class T>
constexpr T shift_rounding(T value, int bits) {
  return bits == 0 ? value : (value + (T{1} << (bits - 1)) - (value < 0 ? 1 : 0)) >> bits;
}

// Of two fixed-point numbers. Its integer bits are the sum of theirs.
inline int16_t fixed_product(int16_t a, int16_t b) {
  return static_cast<int16_t>((a * b + (1 << 14)) >> 15);
}

// A positive real factor, as a 31-bit fraction and a power of two.
class Multiplier {
 public:
  Multiplier() = default;
  explicit Multiplier(double factor);

  int64_t operator()(int64_t value) const {
    const int64_t raised = saturate<int32_t>(saturate<int32_t>(value) * (int64_t{1} << left_));
    return shift_rounding((raised * fraction_ + (int64_t{1} << 30)) >> 31, right_);
  }

 private:
  int64_t fraction_ = 0;
  int left_ = 0;
  int right_ = 0;
};

// Gates are computed with this many bits before the binary point, which leaves 12 behind it.
inline constexpr int kGateBits = 3;

// Both give results with 15 fractional bits, and `out` may be `in`. The input of the logistic
// function has kGateBits integer bits, and that of tanh at most 6.
void fixed_logistic(const int16_t* in, int64_t count, int16_t* out);
void fixed_tanh(int integer_bits, const int16_t* in, int64_t count, int16_t* out);

}  // namespace twite::ops
