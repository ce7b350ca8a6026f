#pragma once

// Several vectors that take each step of a formula side by side. A long formula is one chain of
// dependent instructions, and a processor cannot look far enough ahead to fill its units from the
// chains of later vectors.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

template <class V, int Count>
struct Bundle {
  V parts[Count];
};

// Zero for a vector or a number.
template <class T>
inline constexpr int kParts = 0;
template <class V, int Count>
inline constexpr int kParts<Bundle<V, Count>> = Count;

template <int Part, class T>
TWITE_INLINE auto part_of(const T& operand) {
  if constexpr (kParts<T> != 0) {
    return operand.parts[Part];
  } else {
    return operand;
  }
}

// The bundle of `make(0)`, `make(1)` and so on. Each index is an integral constant.
template <class Make, int... Part>
TWITE_INLINE auto bundle_of(Make make, std::integer_sequence<int, Part...> /*parts*/) {
  using V = decltype(make(std::integral_constant<int, 0>()));
  return Bundle<V, sizeof...(Part)>{{make(std::integral_constant<int, Part>())...}};
}
template <int Count, class Make>
TWITE_INLINE auto bundle_of(Make make) {
  return bundle_of(make, std::make_integer_sequence<int, Count>());
}

// Applies `step` to each part of the operands that are bundles, and to the others as they are.
template <class Step, class... Operands>
TWITE_INLINE auto each(Step step, const Operands&... operands) {
  constexpr int kCount = (kParts<Operands> | ...);
  if constexpr (kCount == 0) {
    return step(operands...);
  } else {
    return bundle_of<kCount>([&](auto part) TWITE_INLINE_LAMBDA {
      return step(part_of<decltype(part)::value>(operands)...);
    });
  }
}

#define TWITE_BUNDLE_OPERATOR(op)                                                      \
  template <class A, class B, std::enable_if_t<(kParts<A> | kParts<B>) != 0, int> = 0> \
  TWITE_INLINE auto operator op(const A& a, const B& b) {                              \
    return each([](auto x, auto y) TWITE_INLINE_LAMBDA { return x op y; }, a, b);      \
  }
TWITE_BUNDLE_OPERATOR(+)
TWITE_BUNDLE_OPERATOR(-)
TWITE_BUNDLE_OPERATOR(*)
TWITE_BUNDLE_OPERATOR(/)
#undef TWITE_BUNDLE_OPERATOR

template <class V, int Count>
TWITE_INLINE Bundle<V, Count> operator-(const Bundle<V, Count>& a) {
  return each([](V x) TWITE_INLINE_LAMBDA { return -x; }, a);
}

}  // namespace
}  // namespace twite::cpu
