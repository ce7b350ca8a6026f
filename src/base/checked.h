#pragma once

#include <cstdint>
#include <limits>

namespace twite {

// A size that came from a file. Arithmetic that overflows sticks at `kOverflow`, which no limit
// admits, so a whole formula needs one check at its end.
class Checked {
 public:
  static constexpr int64_t kOverflow = std::numeric_limits<int64_t>::min();

  constexpr Checked(int64_t value) : value_(value) {}  // NOLINT(google-explicit-constructor)

  constexpr bool overflowed() const { return value_ == kOverflow; }
  constexpr bool within(int64_t low, int64_t high) const {
    return !overflowed() && low <= value_ && value_ <= high;
  }
  // `kOverflow` after an overflow: negative, and so refused as a dimension.
  constexpr int64_t value() const { return value_; }

  friend constexpr Checked operator+(Checked a, Checked b) {
    int64_t sum = 0;
    return settle(a, b, __builtin_add_overflow(a.value_, b.value_, &sum), sum);
  }
  friend constexpr Checked operator-(Checked a, Checked b) {
    int64_t difference = 0;
    return settle(a, b, __builtin_sub_overflow(a.value_, b.value_, &difference), difference);
  }
  friend constexpr Checked operator*(Checked a, Checked b) {
    int64_t product = 0;
    return settle(a, b, __builtin_mul_overflow(a.value_, b.value_, &product), product);
  }

 private:
  static constexpr Checked settle(Checked a, Checked b, bool overflow, const int64_t& result) {
    return overflow || a.overflowed() || b.overflowed() ? kOverflow : result;
  }

  int64_t value_;
};

// For `value >= 0` and `divisor > 0`.
constexpr int64_t divide_up(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr int64_t round_up(int64_t value, int64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace twite
