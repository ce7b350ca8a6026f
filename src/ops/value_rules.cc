// The common tests of whether a kernel can take a node's quantization as it is.

#include "ops/quantization.h"
#include "ops/real_valued.h"
#include "ops/type_sets.h"

namespace twite::ops {
namespace {

template <class Test>
bool all_value_inputs(const Node& node, const ValueRule& rule, Test test) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (rule.inputs.contains(i) && node.input(i) && !test(node.input(i))) return false;
  }
  return true;
}

template <class Test>
bool all_value_outputs(const Node& node, const ValueRule& rule, Test test) {
  for (int i = 0; i < std::min(rule.outputs, node.output_count()); ++i) {
    if (!test(node.output(i))) return false;
  }
  return true;
}

template <class Test>
bool all_values(const Node& node, const ValueRule& rule, Test test) {
  return all_value_inputs(node, rule, test) && all_value_outputs(node, rule, test);
}

// Null if no tensor of values has a scale.
Tensor first_with_scale(const Node& node, const ValueRule& rule) {
  Tensor found;
  all_values(node, rule, [&](Tensor tensor) {
    if (has_scale(tensor)) found = tensor;
    return !found;
  });
  return found;
}

// Kernels read the scales of narrow integers, and take wide ones as they are.
bool are_all_plain(const Node& node, const ValueRule& rule) {
  return all_values(node, rule, [](Tensor t) {
    return !has_scale(t) || (type_bits(t.type()) > 16 && has_unit_scale(t));
  });
}

}  // namespace

bool has_no_scales(const Node& node, const ValueRule& rule) {
  const auto is_plain = [](Tensor t) { return !has_scale(t) || has_unit_scale(t); };
  // An output with scale 1 rounds and saturates. In wide integers it is worth more to stay exact,
  // which float32 would not.
  const auto suits_output = [&](Tensor t) {
    return type_bits(t.type()) > 16 ? is_plain(t) : !has_scale(t);
  };
  return all_value_inputs(node, rule, is_plain) && all_value_outputs(node, rule, suits_output);
}

bool shares_one_scale(const Node& node, const ValueRule& rule) {
  const Tensor first = first_with_scale(node, rule);
  return !first || all_values(node, rule, [&](Tensor tensor) {
    return has_scale(tensor) ? is_quantized_alike(tensor, first)
                             : (kIntegerTypes | kPackedTypes).contains(tensor.type());
  });
}

bool has_scale_per_tensor(const Node& node, const ValueRule& rule) {
  const auto suits = [](Tensor t) { return kQuantized.contains(t.type()) && has_one_scale(t); };
  // A kernel refuses an output without a scale, or knows what to make of it.
  const auto suits_output = [&](Tensor t) {
    return suits(t) || (kQuantized.contains(t.type()) && !has_scale(t));
  };
  return are_all_plain(node, rule) ||
         (all_value_inputs(node, rule, suits) && all_value_outputs(node, rule, suits_output));
}

bool has_one_type_and_scale_per_tensor(const Node& node, const ValueRule& rule) {
  const Tensor first = first_with_scale(node, rule);
  return are_all_plain(node, rule) ||
         (has_scale_per_tensor(node, rule) &&
          all_values(node, rule, [&](Tensor t) { return t.type() == first.type(); }));
}

}  // namespace twite::ops
