// The elementwise functions that back ends compute themselves. Whoever includes this list defines:
//
//   TWITE_UNARY(enumerator, name in profiles, CPU cycles for a vector, formula in x)
//   TWITE_BINARY(the same, with a formula in a and b)
//
// A formula is over vectors of float32, and is compiled as C++, OpenCL C and GLSL. It may use
// + - * / and these words, which cpu/kernels/functions.h and the GPU's sources each define:
//
//   splat(c)  less(a, b)  choose(mask, a, b)  multiply_add(a, b, c)  within(x, low, high)
//   magnitude  sqrt  rsqrt  exp  log  logistic  hyperbolic_tangent  normal_cdf
//   exp_minus_one  log_one_plus (from 0 to 1)
//   larger_or_nan  smaller_or_nan
//
// A binary formula also makes the tables of 8-bit operators, with the words of ir/functions.cc. An
// operator gets a function by naming it in its definition, as ops::Operator::unary or `binary`.

// clang-format off
#ifdef TWITE_UNARY
TWITE_UNARY(kIdentity, "convert", 2, x)
TWITE_UNARY(kAbs, "abs", 2, magnitude(x))
TWITE_UNARY(kNegate, "negate", 2, -x)
TWITE_UNARY(kSquare, "square", 2, x * x)
TWITE_UNARY(kSqrt, "sqrt", 20, sqrt(x))
TWITE_UNARY(kRsqrt, "rsqrt", 30, rsqrt(x))
TWITE_UNARY(kExp, "exp", 8, exp(x))
TWITE_UNARY(kLog, "log", 16, log(x))
TWITE_UNARY(kLogistic, "logistic", 12, logistic(x))
TWITE_UNARY(kTanh, "tanh", 16, hyperbolic_tangent(x))
TWITE_UNARY(kSilu, "silu", 12, x * logistic(x))
TWITE_UNARY(kElu, "elu", 10, choose(less(x, splat(0.0F)), exp_minus_one(x), x))
TWITE_UNARY(kGelu, "gelu", 18, x * normal_cdf(x))
// (1 + tanh(y)) / 2 is logistic(2 y), and y is sqrt(2 / pi) * (x + 0.044715 x^3).
TWITE_UNARY(kGeluTanh, "gelu", 14, x * logistic(x * multiply_add(x * x, splat(0.0713548163F), splat(1.59576912F))))
TWITE_UNARY(kHardSwish, "hard_swish", 3, x * within(multiply_add(x, splat(1.0F / 6.0F), splat(0.5F)), 0.0F, 1.0F))
TWITE_UNARY(kSoftplus, "softplus", 20, larger_or_nan(splat(0.0F), x) + log_one_plus(exp(-magnitude(x))))
#undef TWITE_UNARY
#endif

#ifdef TWITE_BINARY
TWITE_BINARY(kAdd, "add", 2, a + b)
TWITE_BINARY(kSubtract, "subtract", 2, a - b)
TWITE_BINARY(kMultiply, "multiply", 2, a * b)
TWITE_BINARY(kDivide, "divide", 2, a / b)
TWITE_BINARY(kMinimum, "minimum", 2, smaller_or_nan(a, b))
TWITE_BINARY(kMaximum, "maximum", 2, larger_or_nan(a, b))
TWITE_BINARY(kSquaredDifference, "squared_difference", 2, (a - b) * (a - b))
TWITE_BINARY(kPrelu, "prelu", 2, choose(less(a, splat(0.0F)), a * b, a))
#undef TWITE_BINARY
#endif
