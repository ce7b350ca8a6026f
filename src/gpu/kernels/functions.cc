#include "gpu/kernels/functions.h"

#include <array>
#include <string_view>

namespace twite::gpu {
namespace {

// The words of ir/functions.inc that no prelude has. A kernel gets those that its formulas use.
struct Word {
  std::string_view name;
  const char* definition;
};

constexpr std::array<Word, 7> kWords = {{
    {"multiply_add", R"(
vec4 multiply_add(vec4 a, vec4 b, vec4 c) { return a * b + c; }
)"},
    {"within", R"(
vec4 within(vec4 x, float low, float high) { return clamp(x, low, high); }
)"},
    {"logistic", R"(
vec4 logistic(vec4 x) { return 1.0f / (1.0f + exp(-x)); }
)"},
    {"exp_minus_one", R"(
vec4 exp_minus_one(vec4 x) { return exp(x) - 1.0f; }
)"},
    {"log_one_plus", R"(
vec4 log_one_plus(vec4 x) { return choose(less(x, splat(0.001f)), x - 0.5f * x * x, log(1.0f + x)); }
)"},
    // Some drivers compute tanh as a quotient of exponentials, which overflows, and cancels near
    // zero.
    {"hyperbolic_tangent", R"(
vec4 hyperbolic_tangent(vec4 x) {
  vec4 square = x * x;
  vec4 series = x + x * square * (-1.0f / 3.0f + square * (2.0f / 15.0f - square * (17.0f / 315.0f)));
  return choose(less(square, splat(0.02f)), series, 1.0f - 2.0f / (exp(x + x) + 1.0f));
}
)"},
    // GLSL has no erf. This is formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
    {"normal_cdf", R"(
vec4 normal_cdf(vec4 x) {
  vec4 z = magnitude(x) * 0.70710678f;
  vec4 t = 1.0f / (1.0f + 0.3275911f * z);
  vec4 tail = 0.5f * exp(-z * z) * t * (0.254829592f + t * (-0.284496736f +
              t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
  return choose(less(x, ZERO), tail, 1.0f - tail);
}
)"},
}};

}  // namespace

const char* formula_in(Kernel& kernel, const ir::FunctionInfo& function) {
  for (const Word& word : kWords) {
    if (std::string_view(function.formula).find(word.name) != std::string_view::npos)
      kernel.include(word.definition);
  }
  return function.formula;
}

}  // namespace twite::gpu
