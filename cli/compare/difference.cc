#include "compare/difference.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "twite/element_types.h"

namespace twite::cli {
namespace {

double from_float16(unsigned bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double magnitude = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : NAN;
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

double from_bfloat16(unsigned bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

bool holds_fractions(const TensorValue& value) {
  const ElementTypeInfo type = element_type_info(value.array.type);
  // Floats of 8 bits are compared as bytes.
  return type.bits > 8 &&
         (type.kind == ElementKind::kFloat || type.kind == ElementKind::kMiniFloat ||
          type.kind == ElementKind::kComplex);
}

// A complex element gives two numbers. Text and packed types give their bytes.
std::vector<double> numbers_of(const TensorValue& value) {
  const auto as = [&](TfLiteType type) { return to_reals({type, {}, value.array.bytes}); };
  const auto widened = [&](double (*widen)(unsigned)) {
    std::vector<double> numbers = as(kTfLiteUInt16);
    for (double& number : numbers) number = widen(static_cast<unsigned>(number));
    return numbers;
  };
  switch (value.array.type) {
    case kTfLiteFloat16:
      return widened(from_float16);
    case kTfLiteBFloat16:
      return widened(from_bfloat16);
    case kTfLiteComplex64:
      return as(kTfLiteFloat32);
    case kTfLiteComplex128:
      return as(kTfLiteFloat64);
    default:
      return is_real(value.array.type) ? to_reals(value.array, value.quantization)
                                       : as(kTfLiteUInt8);
  }
}

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? HUGE_VAL : std::abs(a - b);
}

}  // namespace

bool Difference::exceeds(double tolerance) const {
  if (is_none()) return false;
  if (must_be_equal || tolerance == 0) return true;
  return steps != 1 && relative > tolerance;
}

Difference difference_between(const TensorValue& base, const TensorValue& other) {
  const bool is_quantized =
      base.quantization.scale != 0 && !holds_fractions(base) && is_real(base.array.type);
  Difference difference = {.base_shape = base.array.shape,
                           .other_shape = other.array.shape,
                           .count = element_count(base.array.shape),
                           .must_be_equal = !is_quantized && !holds_fractions(base)};
  const bool has_same_shape = base.array.shape == other.array.shape;
  if (has_same_shape && base.array.bytes == other.array.bytes) return difference;

  const std::vector<double> ours = numbers_of(base);
  const std::vector<double> theirs = numbers_of(other);
  double magnitude = 0;
  for (size_t i = 0; has_same_shape && i < std::min(ours.size(), theirs.size()); ++i) {
    if (std::isfinite(ours[i])) magnitude = std::max(magnitude, std::abs(ours[i]));
    const double gap = distance(ours[i], theirs[i]);
    difference.differing += gap > 0;
    if (gap <= difference.largest) continue;
    difference.largest = gap;
    difference.position = i;
    difference.base_value = ours[i];
    difference.other_value = theirs[i];
  }
  // Only floats can be equal in other bytes. Two 64-bit integers may also round to one double.
  if (!has_same_shape || ours.size() != theirs.size() ||
      (difference.differing == 0 && !holds_fractions(base))) {
    difference.differing = std::max<size_t>(difference.differing, 1);
    difference.largest = HUGE_VAL;
  }
  difference.count = std::max(ours.size(), difference.differing);
  if (difference.largest > 0) difference.relative = difference.largest / magnitude;
  if (is_quantized)
    difference.steps = std::round(difference.largest / std::abs(base.quantization.scale));
  return difference;
}

}  // namespace twite::cli
