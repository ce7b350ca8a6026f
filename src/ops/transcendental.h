#pragma once

// Functions for the tables of quantized operators, which must be the same on every machine. libm's
// last digit varies, so these use only the operations that IEEE 754 defines exactly. They are
// accurate to about 1e-15, and meant for `prepare` rather than for inner loops.

namespace twite::ops::reproducible {

// Zero where the result would be subnormal, so that the flush-to-zero mode makes no difference.
double exp(double x);
double log(double x);
double tanh(double x);
double logistic(double x);
double erf(double x);

}  // namespace twite::ops::reproducible
