#include "gpu/kernels/functions.h"

namespace twite::gpu {
namespace {

constexpr const char* kLogistic = R"(
vec4 logistic(vec4 x) { return 1.0f / (1.0f + exp(-x)); }
)";

// Some drivers compute tanh as a quotient of exponentials, which overflows, and cancels near zero.
constexpr const char* kTanh = R"(
vec4 steady_tanh(vec4 x) {
  vec4 square = x * x;
  vec4 series = x + x * square * (-1.0f / 3.0f + square * (2.0f / 15.0f - square * (17.0f / 315.0f)));
  return choose(less(square, splat(0.02f)), series, 1.0f - 2.0f / (exp(x + x) + 1.0f));
}
)";

// GLSL has no erf. This is formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
constexpr const char* kNormalDistribution = R"(
vec4 normal_distribution(vec4 x) {
  vec4 z = magnitude(x) * 0.70710678f;
  vec4 t = 1.0f / (1.0f + 0.3275911f * z);
  vec4 tail = 0.5f * exp(-z * z) * t * (0.254829592f + t * (-0.284496736f +
              t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
  return choose(less(x, ZERO), tail, 1.0f - tail);
}
)";

}  // namespace

const char* expression_of(ir::Unary::Kind kind, Kernel& kernel) {
  const auto calling = [&](const char* function, const char* expression) {
    kernel.include(function);
    return expression;
  };
  using Kind = ir::Unary::Kind;
  switch (kind) {
    case Kind::kIdentity:
      return "value";
    case Kind::kAbs:
      return "magnitude(value)";
    case Kind::kNegate:
      return "-value";
    case Kind::kSqrt:
      return "sqrt(value)";
    case Kind::kRsqrt:
      return "rsqrt(value)";
    case Kind::kExp:
      return "exp(value)";
    case Kind::kLog:
      return "log(value)";
    case Kind::kLogistic:
      return calling(kLogistic, "logistic(value)");
    case Kind::kTanh:
      return calling(kTanh, "steady_tanh(value)");
    case Kind::kSilu:
      return calling(kLogistic, "value * logistic(value)");
    case Kind::kElu:
      return "choose(less(value, ZERO), exp(value) - 1.0f, value)";
    case Kind::kGelu:
      return calling(kNormalDistribution, "value * normal_distribution(value)");
    case Kind::kGeluTanh:  // (1 + tanh(y)) / 2 is logistic(2 y).
      return calling(kLogistic,
                     "value * logistic(value * (1.59576912f + 0.0713548163f * value * value))");
    case Kind::kHardSwish:
      return "value * clamp(value * (1.0f / 6.0f) + 0.5f, 0.0f, 1.0f)";
    case Kind::kSoftplus:
      return "larger(ZERO, value) + log(1.0f + exp(-magnitude(value)))";
  }
  __builtin_unreachable();
}

const char* expression_of(ir::Binary::Kind kind) {
  using Kind = ir::Binary::Kind;
  switch (kind) {
    case Kind::kAdd:
      return "a + b";
    case Kind::kSubtract:
      return "a - b";
    case Kind::kMultiply:
      return "a * b";
    case Kind::kDivide:
      return "a / b";
    case Kind::kMinimum:
      return "smaller_or_nan(a, b)";
    case Kind::kMaximum:
      return "larger_or_nan(a, b)";
    case Kind::kSquaredDifference:
      return "(a - b) * (a - b)";
    case Kind::kPrelu:
      return "choose(less(a, ZERO), a * b, a)";
  }
  __builtin_unreachable();
}

}  // namespace twite::gpu
