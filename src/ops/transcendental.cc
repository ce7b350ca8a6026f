#include "ops/transcendental.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace twite::ops::reproducible {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// ln 2 in two parts. The first is short, so its product with an exponent is exact.
constexpr double kLn2High = 0x1.62e42fep-1;
constexpr double kLn2Low = 0x1.f473de6af278fp-30;

// 1/1!, 1/2!, ...
constexpr auto kInverseFactorials = [] {
  std::array<double, 14> inverses{};
  double factorial = 1;
  for (size_t n = 1; n <= inverses.size(); ++n) {
    factorial *= static_cast<double>(n);
    inverses[n - 1] = 1 / factorial;
  }
  return inverses;
}();

// exp(x) - 1 by Taylor's series, for |x| up to ln(2) / 2.
double small_expm1(double x) {
  double sum = 0;
  for (size_t n = kInverseFactorials.size(); n-- > 0;) sum = (sum + kInverseFactorials[n]) * x;
  return sum;
}

}  // namespace

double exp(double x) {
  if (std::isnan(x)) return x;
  if (x > 710) return kInfinity;
  if (x < -708) return 0;
  const double exponent = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = x - exponent * kLn2High - exponent * kLn2Low;
  return std::ldexp(1 + small_expm1(rest), static_cast<int>(exponent));
}

double log(double x) {
  if (x == 0) return -kInfinity;
  if (x == kInfinity) return x;
  if (!(x > 0)) return std::numeric_limits<double>::quiet_NaN();
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  // log(m) = 2 (s + s^3/3 + s^5/5 + ...)
  const double s = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int power = 23; power > 0; power -= 2) sum = sum * s * s + 1.0 / power;
  return exponent * kLn2High + (2 * s * sum + exponent * kLn2Low);
}

double tanh(double x) {
  const double twice = -2 * std::abs(x);
  const double decay = twice > -std::numbers::ln2 / 2 ? small_expm1(twice) : exp(twice) - 1;
  return std::copysign(decay / (decay + 2), x);
}

double logistic(double x) { return 1 / (1 + exp(-x)); }

double erf(double x) {
  if (std::abs(x) >= 6) return std::copysign(1.0, x);
  // erf(x) = 2/sqrt(pi) exp(-x^2) (x + 2x^3/3 + 4x^5/15 + ...), whose terms never cancel.
  double sum = 0;
  double term = x;
  for (int odd = 3; std::abs(term) > std::abs(sum) * 0x1p-56; odd += 2) {
    sum += term;
    term *= 2 * x * x / odd;
  }
  return 2 * std::numbers::inv_sqrtpi * exp(-x * x) * sum;
}

}  // namespace twite::ops::reproducible
