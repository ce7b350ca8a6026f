#pragma once

// A quantized tensor stands for real numbers, and an operator means the same on those as on floats.
// Most kernels are only written for the quantizations that converters usually give them: RESHAPE,
// for one, copies levels. `real_valued` puts a guard around such a kernel. For any other node it
// dequantizes the inputs, lets the same kernel compute in float32, and quantizes the outputs.

#include <memory>

#include "ops/operator.h"

namespace twite::ops {

// Which tensors of a node hold values, as opposed to indices, sizes and flags, and what the kernel
// makes of their quantization by itself.
struct ValueRule {
  // Whether the kernel gets this node right as it is.
  bool (*is_native)(const Node& node, const ValueRule& rule);
  Positions inputs = {0};
  // How many outputs hold values, from the first on.
  int outputs = 1;
  // The fused activation that the kernel leaves to the guard, if the operator has any.
  TfLiteFusedActivation (*activation)(const Node& node) = nullptr;
  // Whether integers without a scale are the numbers that they are, even beside tensors with one.
  bool takes_integers = false;
  // Whether `prepare` reads the values.
  bool sizes_by_values = false;
};

// ---- Choices for `is_native`. Each accepts a node without scales. ----

// For a kernel that knows nothing of quantization.
bool has_no_scales(const Node& node, const ValueRule& rule);
// For one that moves or picks levels. An integer tensor without a scale shares that of the others.
bool shares_one_scale(const Node& node, const ValueRule& rule);
// For one that reads a scale for each tensor of int8, uint8 or int16.
bool has_scale_per_tensor(const Node& node, const ValueRule& rule);
// The same, if they are all of one type.
bool has_one_type_and_scale_per_tensor(const Node& node, const ValueRule& rule);

// ---- The common rules, by the inputs that hold values. ----

template <int... Inputs>
inline constexpr ValueRule kMovesLevels = {.is_native = shares_one_scale, .inputs = {Inputs...}};
template <int Input>
inline constexpr ValueRule kSplitsLevels = {
    .is_native = shares_one_scale, .inputs = {Input}, .outputs = Arity::kAny};
template <int... Inputs>
inline constexpr ValueRule kNeedsNumbers = {
    .is_native = has_no_scales, .inputs = {Inputs...}, .takes_integers = true};
inline constexpr ValueRule kReadsScales = {.is_native = has_one_type_and_scale_per_tensor,
                                           .takes_integers = true};

std::unique_ptr<Kernel> guard(std::unique_ptr<Kernel> kernel, const ValueRule& rule);

// The value of `Operator::create`, in place of `make<K, Arguments...>`.
template <const ValueRule& Rule, class K, auto... Arguments>
std::unique_ptr<Kernel> real_valued() {
  return guard(make<K, Arguments...>(), Rule);
}

}  // namespace twite::ops
