#pragma once

// The words of ir/functions.inc, for a vector of floats or a bundle of them. They are within a few
// units in the last place, and NaN gives NaN.

#include "cpu/kernels/bundle.h"

namespace twite::cpu {
namespace {

// The coefficients of a polynomial, from the constant term up, each spread over a vector.
template <class Floats, size_t Count>
struct Terms {
  Floats terms[Count];
};
template <class Floats, class... Coefficients>
constexpr Terms<Floats, sizeof...(Coefficients)> terms_of(Coefficients... coefficients) {
  return {{(coefficients - Floats{})...}};
}

template <class Isa>
struct Functions {
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;
  using Words = typename Isa::Words;

  TWITE_INLINE static Floats splat(float value) { return cpu::splat<Floats>(value); }
  TWITE_INLINE static auto less(auto a, auto b) {
    return each([](Floats x, Floats y) TWITE_INLINE_LAMBDA { return x < y; }, a, b);
  }
  TWITE_INLINE static auto choose(auto mask, auto a, auto b) {
    return each([](Ints m, Floats x, Floats y) TWITE_INLINE_LAMBDA { return m ? x : y; }, mask, a,
                b);
  }
  TWITE_INLINE static auto multiply_add(auto a, auto b, auto c) {
    return each([](Floats x, Floats y, Floats z) TWITE_INLINE_LAMBDA { return Isa::fma(x, y, z); },
                a, b, c);
  }
  TWITE_INLINE static auto smaller_or_nan(auto a, auto b) {
    return each([](Floats x, Floats y) TWITE_INLINE_LAMBDA { return min_or_nan<Isa>(x, y); }, a, b);
  }
  TWITE_INLINE static auto larger_or_nan(auto a, auto b) {
    return each([](Floats x, Floats y) TWITE_INLINE_LAMBDA { return max_or_nan<Isa>(x, y); }, a, b);
  }
  template <class F>
  TWITE_INLINE static F within(F a, float low, float high) {
    return each(
        [=](Floats x) TWITE_INLINE_LAMBDA { return clamp<Isa>(x, splat(low), splat(high)); }, a);
  }
  template <class F>
  TWITE_INLINE static F at_least(F a, float low) {
    return each([=](Floats x) TWITE_INLINE_LAMBDA { return clamp_below<Isa>(x, splat(low)); }, a);
  }
  template <class F>
  TWITE_INLINE static F magnitude(F a) {
    return each([](Floats x) TWITE_INLINE_LAMBDA { return as<Floats>(as<Words>(x) & 0x7FFFFFFF); },
                a);
  }
  template <class F>
  TWITE_INLINE static F sqrt(F a) {
    return each([](Floats x) TWITE_INLINE_LAMBDA { return Isa::sqrt(x); }, a);
  }
  template <class F>
  TWITE_INLINE static F rsqrt(F x) {
    return 1.0F / sqrt(x);
  }

  template <class F, size_t Count>
  TWITE_INLINE static F polynomial(F a, const Terms<Floats, Count>& terms) {
    F sum = each([&](Floats) TWITE_INLINE_LAMBDA { return terms.terms[Count - 1]; }, a);
    TWITE_UNROLL for (size_t i = 2; i <= Count; ++i) sum =
        multiply_onto(sum, a, terms.terms[Count - i]);
    return sum;
  }

  // e^x = 2 * half_power * (1 + excess). Halving keeps the power finite wherever e^x is, and makes
  // it zero where e^x is about to underflow.
  template <class F>
  struct Exponential {
    F half_power;
    F excess;
  };
  template <class F>
  TWITE_INLINE static Exponential<F> exponential(F x) {
    constexpr float kBiasedRounder = 0x1.8p23F + 126;
    static constexpr auto kBiased = terms_of<Floats>(kBiasedRounder, 1.44269504F);
    static constexpr auto kTail =
        terms_of<Floats>(0.5F, 0.166665778F, 0.0416665562F, 0.00836317987F, 0.00139261761F);
    const F biased = polynomial(x, kBiased);
    const F n = biased - kBiasedRounder;
    const F r = multiply_add(n, splat(-1.42860677e-6F), multiply_add(n, splat(-0.693145752F), x));
    return {power_of_two(biased), multiply_add(polynomial(r, kTail), r * r, r)};
  }
  // For x from -87.5 to 89.
  template <class F>
  TWITE_INLINE static F exp_in_range(F x) {
    static constexpr auto kTwiceOneMore = terms_of<Floats>(2.0F, 2.0F);
    const Exponential<F> e = exponential(x);
    return polynomial(e.excess, kTwiceOneMore) * e.half_power;
  }
  template <class F>
  TWITE_INLINE static F exp(F x) {
    return exp_in_range(within(x, -87.5F, 89));
  }
  // For x up to 127. From -127 down it gives zero.
  template <class F>
  TWITE_INLINE static F exp2_without_overflow(F x) {
    constexpr float kBiasedRounder = 0x1.8p23F + 127;
    static constexpr auto kSeries = terms_of<Floats>(1.0F, 0.693147004F, 0.240222424F,
                                                     0.0555073358F, 0.00967151672F, 0.0013264739F);
    x = at_least(x, -127);
    const F biased = x + kBiasedRounder;
    return polynomial(x - (biased - kBiasedRounder), kSeries) * power_of_two(biased);
  }
  template <class F>
  TWITE_INLINE static F exp_minus_one(F x) {
    const Exponential<F> e = exponential(within(x, -20, 20));
    const F power = e.half_power + e.half_power;
    return multiply_add(e.excess, power, power - 1.0F);
  }

  // The mantissa is brought within a factor of root two of 1, where the series of atanh is short.
  template <class F>
  TWITE_INLINE static F log(F a) {
    static constexpr auto kSeries = terms_of<Floats>(2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
    return each(
        [](Floats x) TWITE_INLINE_LAMBDA {
          const Ints exponent = as<Ints>(as<Words>(x) - 0x3F3504F3) >> 23;
          const auto mantissa = as<Floats>(as<Words>(x) - (as<Words>(exponent) << 23));
          const Floats s = (mantissa - 1) / (mantissa + 1);
          const Floats finite = Isa::fma(to_floats<Isa>(exponent), splat(0.693147181F),
                                         s * polynomial(s * s, kSeries));
          const Floats special = x == 0  ? splat(-__builtin_inff())
                                 : x < 0 ? splat(__builtin_nanf(""))
                                         : x;
          return x > 0 && x < __builtin_inff() ? finite : special;
        },
        a);
  }

  // 2 atanh(x / (2 + x)), whose argument is at most a third.
  template <class F>
  TWITE_INLINE static F log_one_plus(F x) {
    static constexpr auto kSeries =
        terms_of<Floats>(2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13);
    const F s = x / (x + 2.0F);
    return s * polynomial(s * s, kSeries);
  }

  template <class F>
  TWITE_INLINE static F logistic(F x) {
    return each([](Floats divisor) TWITE_INLINE_LAMBDA { return Isa::reciprocal(divisor); },
                1.0F + exp_in_range(within(-x, -87.5F, 88)));
  }
  template <class F>
  TWITE_INLINE static F hyperbolic_tangent(F x) {
    const F e = exp_minus_one(x + x);
    return e / (e + 2.0F);
  }
  // The base-2 logarithm of the normal distribution's tail is nearly a parabola. This minimax fit
  // of it falls without end, and its own error in GELU is 2e-8.
  template <class F>
  TWITE_INLINE static F normal_cdf(F x) {
    static constexpr auto kLogarithm =
        terms_of<Floats>(-1.0F, -1.151106F, -0.459198296F, -0.0525336154F, 0.00712686591F,
                         -0.000191703992F, -0.000161293647F, 3.37377787e-5F, -2.33494598e-6F);
    const F tail = exp2_without_overflow(polynomial(magnitude(x), kLogarithm));
    return choose(less(splat(0), x), 1.0F - tail, tail);
  }

 private:
  // From a float whose low bits hold a biased exponent.
  template <class F>
  TWITE_INLINE static F power_of_two(F biased) {
    return each([](Floats x) TWITE_INLINE_LAMBDA { return as<Floats>(as<Words>(x) << 23); },
                biased);
  }

  // a * b + stored. Pinning keeps the compiler from finishing one part of a bundle first.
  template <class F>
  TWITE_INLINE static F multiply_onto(F a, F b, const Floats& stored) {
    return each(
        [&](Floats x, Floats y) TWITE_INLINE_LAMBDA {
          if constexpr (requires { Isa::fma_onto(x, y, stored); }) {
            return Isa::fma_onto(x, y, stored);
          } else {
            return Isa::pin(Isa::fma(x, y, stored));
          }
        },
        a, b);
  }
};

}  // namespace
}  // namespace twite::cpu
