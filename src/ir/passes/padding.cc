// A border of zeros becomes the padding of the window that reads it.

#include "ir/passes/rules.h"

namespace twite::ir {
namespace {

// The Pad that computes `value`, if it surrounds an image with real zeros.
const Node* zero_border(const Graph& graph, ValueId value) {
  const Node* node = graph.producer(value);
  const Pad* pad = node ? node->as<Pad>() : nullptr;
  if (pad == nullptr) return nullptr;
  const Value& inner = graph[node->inputs[0]];
  const Value& outer = graph[value];
  const bool is_spatial = outer.shape.rank() == 4 && inner.shape[0] == outer.shape[0] &&
                          inner.channels() == outer.channels();
  const bool is_zero = outer.is_bytes() ? inner.quantization == outer.quantization &&
                                              outer.real_value(static_cast<int>(pad->fill[0])) == 0
                                        : pad->fill == decltype(pad->fill){};
  return is_spatial && is_zero ? node : nullptr;
}

template <class Op>
Op over_unpadded(const Graph& graph, Op op, const Node& pad) {
  const Shape& image = graph[pad.inputs[0]].shape;
  op.rows.input = static_cast<int>(image[1]);
  op.columns.input = static_cast<int>(image[2]);
  op.rows.padding += static_cast<int>(pad.as<Pad>()->before[1]);
  op.columns.padding += static_cast<int>(pad.as<Pad>()->before[2]);
  return op;
}

template <class Op>
Proposal fold_pad_into_filter(const Graph& graph, const Node& node) {
  const Op* op = node.as<Op>();
  const Node* pad = op ? zero_border(graph, node.inputs[0]) : nullptr;
  // A filter of one tap may be a product of rows, whose windows describe no image.
  if (pad == nullptr || op->rows.taps * op->columns.taps == 1) return {};
  return with_op(node, over_unpadded(graph, *op, *pad), pad->inputs);
}

bool is_never_negative(const Graph& graph, ValueId value) {
  const Node* node = graph.producer(value);
  if (node == nullptr || !(node->as<Conv>() || node->as<Depthwise>() || node->as<Binary>()))
    return false;
  const Finish& finish = node->finish;
  return graph[value].is_bytes() ? finish.rounding.min >= finish.rounding.zero_point
                                 : finish.clamp.min >= 0;
}

}  // namespace

// Zeros cannot raise a maximum of values that are not negative.
Proposal fold_pad_into_max_pool(const Graph& graph, const Node& node) {
  const Node* pad = node.is<Pool>(Pool::Kind::kMax) ? zero_border(graph, node.inputs[0]) : nullptr;
  if (pad == nullptr || !is_never_negative(graph, pad->inputs[0])) return {};
  const Pool pool = over_unpadded(graph, *node.as<Pool>(), *pad);
  const auto always_meets_image = [](const Window& w) {
    return w.padding < w.taps && w.source(w.output - 1, 0) < w.input;
  };
  if (!always_meets_image(pool.rows) || !always_meets_image(pool.columns)) return {};
  return with_op(node, pool, pad->inputs);
}

Proposal fold_pad_into_conv(const Graph& graph, const Node& node) {
  return fold_pad_into_filter<Conv>(graph, node);
}

Proposal fold_pad_into_depthwise(const Graph& graph, const Node& node) {
  return fold_pad_into_filter<Depthwise>(graph, node);
}

}  // namespace twite::ir
