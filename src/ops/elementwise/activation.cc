// Activation functions. Each takes float, and double for 8-bit tables.

#include <cmath>
#include <numbers>

#include "ops/elementwise/mapping.h"
#include "ops/transcendental.h"

namespace twite::ops {
namespace {

struct Relu {
  template <class T>
  T operator()(T x) const {
    return x < 0 ? 0 : x;
  }
};

template <int Min, int Max>
struct Bounded {
  template <class T>
  T operator()(T x) const {
    return x < Min ? Min : x > Max ? Max : x;
  }
};

struct LeakyRelu {
  void read_options(const Node& node) { alpha = node.params<TfLiteLeakyReluParams>().alpha; }
  auto operator()(auto x) const { return x > 0 ? x : x * alpha; }

  float alpha = 0;
};

struct Elu {
  float operator()(float x) const { return x < 0 ? std::expm1(x) : x; }
  double operator()(double x) const { return x < 0 ? reproducible::exp(x) - 1 : x; }
};

struct HardSwish {
  auto operator()(auto x) const { return x * Bounded<0, 6>{}(x + 3) / 6; }
};

struct Logistic {
  float operator()(float x) const { return 1 / (1 + std::exp(-x)); }
  double operator()(double x) const { return reproducible::logistic(x); }
};

struct Tanh {
  float operator()(float x) const { return std::tanh(x); }
  double operator()(double x) const { return reproducible::tanh(x); }
};

struct Gelu {
  void read_options(const Node& node) { approximate = node.params<TfLiteGeluParams>().approximate; }

  template <class T>
  T operator()(T x) const {
    using std::numbers::inv_sqrtpi_v, std::numbers::sqrt2_v;
    if (!approximate) return x * erfc(-x / sqrt2_v<T>) / 2;
    // (1 + tanh(u)) / 2 is logistic(2u).
    return x * Logistic{}(2 * sqrt2_v<T> * inv_sqrtpi_v<T> * (x + T{0.044715F} * x * x * x));
  }
  static float erfc(float x) { return std::erfc(x); }
  static double erfc(double x) { return 1 - reproducible::erf(x); }

  bool approximate = false;
};

}  // namespace

extern const Operator kRelu = mapping<Relu, float, int64_t>(kRealTypes | kIndexTypes);
extern const Operator kRelu6 = mapping<Bounded<0, 6>, float>(kRealTypes);
extern const Operator kReluN1To1 = mapping<Bounded<-1, 1>, float>(kRealTypes);
extern const Operator kRelu0To1 = mapping<Bounded<0, 1>, float>(kRealTypes);
extern const Operator kLeakyRelu = mapping<LeakyRelu, float>(kRealTypes);
extern const Operator kElu = computing(ir::UnaryFunction::kElu, mapping<Elu, float>(kRealTypes));
extern const Operator kGelu = mapping<Gelu, float>(kRealTypes);
extern const Operator kHardSwish =
    computing(ir::UnaryFunction::kHardSwish, mapping<HardSwish, float>(kRealTypes));
extern const Operator kLogistic =
    computing(ir::UnaryFunction::kLogistic, mapping<Logistic, float>(kRealTypes));
extern const Operator kTanh = computing(ir::UnaryFunction::kTanh, mapping<Tanh, float>(kRealTypes));

}  // namespace twite::ops
