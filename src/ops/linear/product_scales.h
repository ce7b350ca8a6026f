#pragma once

// Which quantizations an integer sum of products can take, and the bias in the units of that sum.

#include <cstdint>
#include <span>

#include "ops/elementwise/fused.h"
#include "ops/real_valued.h"

namespace twite::ops {

// A sum for channel c counts in units of the input's scale times that of the weights for c. This
// writes the bias in those units, rescaled if the file gives it others. False if one does not fit.
bool read_integer_bias(Tensor input, Tensor weights, Tensor bias, std::span<int64_t> values);

// Whether the weights have one scale, or one for each index along `channel_axis`.
bool is_scaled_by_channel(Tensor weights, int channel_axis);

// Whether these weights of a hybrid operator are uint8 without a zero point. By that, old
// converters meant the int8 values of the same bits.
bool holds_int8_bits(Tensor weights);

// Whether Product gets these tensors right by itself. `bias` may be null.
bool is_native_product(Tensor input, Tensor weights, int channel_axis, Tensor bias, Tensor output);

// The same where an int32 output receives the sums themselves.
bool holds_raw_sums(Tensor input, Tensor weights, Tensor output);

// For an operator whose weights are input 1.
template <int Input, int Bias, int ChannelAxis>
bool takes_product_scales(const Node& node, const ValueRule& /*rule*/) {
  return is_native_product(node.input(Input), node.input(1), ChannelAxis, node.input(Bias),
                           node.output());
}

template <class Params, int ChannelAxis, int Input = 0, int Bias = 2>
inline constexpr ValueRule kAddsProducts = {
    .is_native = takes_product_scales<Input, Bias, ChannelAxis>,
    .inputs = {Input, 1, Bias},
    .activation = curve_in<Params>};

}  // namespace twite::ops
