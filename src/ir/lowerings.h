#pragma once

// The functions that express an operator's node in primitives. api/operators.inc pairs each with
// its operators, so a program links only those that it registers.

#include "base/status.h"
#include "ir/primitives.h"

namespace twite::ir {

class NodeLowering;

// It runs after the kernel's `prepare`, and so can trust the node. A failure says why the node is
// left to its plain kernel, and is no error.
using Lowering = Status (*)(NodeLowering&);

// For an operator that has only its plain kernel.
inline constexpr Lowering plain = nullptr;

// lower_products.cc
Status convolution(NodeLowering& lowering);
Status depthwise_convolution(NodeLowering& lowering);
Status transposed_convolution(NodeLowering& lowering);
Status biased_transposed_convolution(NodeLowering& lowering);
Status fully_connected(NodeLowering& lowering);
Status batch_matmul(NodeLowering& lowering);

// lower_recurrent.cc
Status lstm(NodeLowering& lowering);
Status sequence_lstm(NodeLowering& lowering);

// lower_reductions.cc
Status average_pool(NodeLowering& lowering);
Status max_pool(NodeLowering& lowering);
Status mean(NodeLowering& lowering);
Status sum(NodeLowering& lowering);
Status reduce_max(NodeLowering& lowering);
Status arg_max(NodeLowering& lowering);
Status softmax(NodeLowering& lowering);

// lower_layout.cc
Status view(NodeLowering& lowering);
Status concatenation(NodeLowering& lowering);
Status pad(NodeLowering& lowering);
Status resize(NodeLowering& lowering);

// lower_elementwise.cc
Status lower_unary(NodeLowering& lowering, Unary::Kind kind, ops::Clamp clamp = {});
Status lower_binary(NodeLowering& lowering, Binary::Kind kind);
Status relu(NodeLowering& lowering);
Status relu6(NodeLowering& lowering);
Status relu_n1_to_1(NodeLowering& lowering);
Status relu_0_to_1(NodeLowering& lowering);
Status leaky_relu(NodeLowering& lowering);
Status gelu(NodeLowering& lowering);
Status square(NodeLowering& lowering);
Status quantize(NodeLowering& lowering);
Status dequantize(NodeLowering& lowering);
Status cast(NodeLowering& lowering);

using enum Unary::Kind;
using enum Binary::Kind;

template <Unary::Kind Kind>
Status unary(NodeLowering& lowering) {
  return lower_unary(lowering, Kind);
}
template <Binary::Kind Kind>
Status binary(NodeLowering& lowering) {
  return lower_binary(lowering, Kind);
}

}  // namespace twite::ir
