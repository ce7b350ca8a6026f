#include "ir/primitives.h"

namespace twite::ir {
namespace {

template <class Kind, class... Names>
const char* pick(Kind kind, Names... names) {
  return std::array{names...}[static_cast<size_t>(kind)];
}

struct Namer {
  const char* operator()(const Conv& conv) const {
    return conv.is_pointwise() ? "pointwise" : "conv";
  }
  const char* operator()(const Depthwise&) const { return "depthwise"; }
  const char* operator()(const MatMul&) const { return "matmul"; }
  const char* operator()(const Pool& pool) const {
    return pick(pool.kind, "max_pool", "average_pool", "sum_pool");
  }
  const char* operator()(const Resize&) const { return "resize"; }
  const char* operator()(const AlongChannels& function) const {
    return pick(function.kind, "sum", "arg_max", "softmax", "layer_norm");
  }
  const char* operator()(const Unary& unary) const {
    return pick(unary.kind, "convert", "abs", "negate", "sqrt", "rsqrt", "exp", "log", "logistic",
                "tanh", "silu", "elu", "gelu", "gelu", "hard_swish", "softplus");
  }
  const char* operator()(const Binary& binary) const {
    return pick(binary.kind, "add", "subtract", "multiply", "divide", "minimum", "maximum",
                "squared_difference", "prelu");
  }
  const char* operator()(const Lookup&) const { return "lookup"; }
  const char* operator()(const Lstm&) const { return "lstm"; }
  const char* operator()(const View&) const { return "copy"; }
  const char* operator()(const Concat&) const { return "concat"; }
  const char* operator()(const Pad&) const { return "pad"; }
  const char* operator()(const Plain&) const { return "plain"; }
};

}  // namespace

float Binary::operator()(float a, float b) const {
  switch (kind) {
    case Kind::kAdd:
      return a + b;
    case Kind::kSubtract:
      return a - b;
    case Kind::kMultiply:
      return a * b;
    case Kind::kDivide:
      return a / b;
    case Kind::kMinimum:
      return a < b ? a : b;
    case Kind::kMaximum:
      return a > b ? a : b;
    case Kind::kSquaredDifference:
      return (a - b) * (a - b);
    case Kind::kPrelu:
      return a >= 0 ? a : a * b;
  }
  __builtin_unreachable();
}

const char* name_of(const Primitive& primitive) { return std::visit(Namer(), primitive); }

}  // namespace twite::ir
