// Each rule reads the graph and proposes a node that gives the same output as the one it is shown.
// The driver makes the change and removes what is no longer read.

#include "ir/rewrites.h"

#include <algorithm>
#include <cstring>

#include "ir/lowerings.h"
#include "ops/type_sets.h"

namespace twite::ir {
namespace {

using Proposal = std::optional<Node>;

// The node that computes `value`, if it is an `Op` of that kind with nothing clamped.
template <class Op>
const Node* produced_by(const Graph& graph, ValueId value, typename Op::Kind kind) {
  const Node* node = graph.producer(value);
  return node && node->is<Op>(kind) && node->finish.clamp == ops::Clamp{} ? node : nullptr;
}

Node with_op(const Node& node, Primitive op, std::vector<ValueId> inputs) {
  return {std::move(op), std::move(inputs), node.outputs, node.finish};
}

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

// Zeros cannot raise a maximum of values that are not negative.
Proposal fold_pad_into_max_pool(const Graph& graph, const Node& node) {
  const Node* pad = node.is<Pool>(Pool::Kind::kMax) ? zero_border(graph, node.inputs[0]) : nullptr;
  if (pad == nullptr || !is_never_negative(graph, pad->inputs[0])) return {};
  const Pool pool = over_unpadded(graph, *node.as<Pool>(), *pad);
  const auto always_meets_image = [](const ops::Window& w) {
    return w.padding < w.taps && w.source(w.output - 1, 0) < w.input;
  };
  if (!always_meets_image(pool.rows) || !always_meets_image(pool.columns)) return {};
  return with_op(node, pool, pad->inputs);
}

Proposal fold_clamp_into_producer(const Graph& graph, const Node& node) {
  if (!node.is<Unary>(kIdentity)) return {};
  const ValueId input = node.inputs[0];
  const Node* producer = graph.producer(input);
  if (producer == nullptr || graph.is_shared(input) || graph[input].is_bytes() ||
      graph[node.output()].is_bytes())
    return {};
  if (!(producer->as<Conv>() || producer->as<Depthwise>() || producer->as<MatMul>() ||
        producer->as<Pool>() || producer->as<Unary>() || producer->as<Binary>())) {
    return {};
  }
  Node clamped = with_op(node, producer->op, producer->inputs);
  const ops::Clamp& outer = node.finish.clamp;
  clamped.finish.clamp = {outer(producer->finish.clamp.min), outer(producer->finish.clamp.max)};
  return clamped;
}

// Bytes that are a function of other bytes, if only the identity.
struct Tabulated {
  ValueId source;
  Lookup lookup;
};

Tabulated tabulated(const Graph& graph, ValueId value) {
  const Node* node = graph.producer(value);
  if (node && node->as<Lookup>()) return {node->inputs[0], *node->as<Lookup>()};
  return {value, Lookup::of([](int byte) { return byte; })};
}

Proposal compose_lookups(const Graph& graph, const Node& node) {
  if (!node.as<Lookup>()) return {};
  const Tabulated first = tabulated(graph, node.inputs[0]);
  if (first.source == node.inputs[0]) return {};
  const auto both = [&](int byte) { return node.as<Lookup>()->table[first.lookup.table[byte]]; };
  return with_op(node, Lookup::of(both), {first.source});
}

// Such as x * logistic(x), or x * 0.5: bytes that vary only with one tensor of bytes.
Proposal tabulate_binary(const Graph& graph, const Node& node) {
  if (!node.as<Binary>() || !graph[node.output()].is_bytes()) return {};
  const Value& a = graph[node.inputs[0]];
  const Value& b = graph[node.inputs[1]];
  const Tabulated left = tabulated(graph, node.inputs[0]);
  Tabulated right = tabulated(graph, node.inputs[1]);
  if (b.constant && b.shape.size() == 1) {
    right = {left.source, Lookup::of([&](int) { return *b.constant; })};
  }
  if (left.source != right.source || a.shape != graph[node.output()].shape) return {};
  const auto result = [&](int byte) {
    const Binary& op = *node.as<Binary>();
    return node.finish.rounding(
        op(a.real_value(left.lookup.table[byte]), b.real_value(right.lookup.table[byte])));
  };
  return with_op(node, Lookup::of(result), {left.source});
}

// Tries `match(a, b)` with the operands of a product or a sum in both orders.
template <class Match>
auto either_order(const Node& node, Match match) {
  const auto first = match(node.inputs[0], node.inputs[1]);
  return first ? first : match(node.inputs[1], node.inputs[0]);
}

Proposal recognize_silu(const Graph& graph, const Node& node) {
  if (!node.is<Binary>(kMultiply)) return {};
  return either_order(node, [&](ValueId x, ValueId gate) -> Proposal {
    const Node* logistic = produced_by<Unary>(graph, gate, kLogistic);
    if (logistic == nullptr || logistic->inputs[0] != x || graph.is_shared(gate)) return {};
    return with_op(node, Unary{kSilu}, {x});
  });
}

bool is_all_ones(const Value& value) {
  const auto* elements = reinterpret_cast<const float*>(value.constant);
  return elements &&
         std::all_of(elements, elements + value.shape.size(), [](float x) { return x == 1; });
}

// Converters write softplus as log(1 + exp(x)), whose exponential overflows from x = 88.8 on.
Proposal recognize_softplus(const Graph& graph, const Node& node) {
  const Node* add =
      node.is<Unary>(kLog) ? produced_by<Binary>(graph, node.inputs[0], kAdd) : nullptr;
  if (add == nullptr) return {};
  return either_order(*add, [&](ValueId power, ValueId one) -> Proposal {
    const Node* exp = produced_by<Unary>(graph, power, kExp);
    if (exp == nullptr || graph[power].shape != graph[node.output()].shape ||
        !is_all_ones(graph[one]))
      return {};
    return with_op(node, Unary{kSoftplus}, exp->inputs);
  });
}

// The value of whose channels `value` is the mean, or kNone.
ValueId mean_of(const Graph& graph, ValueId value) {
  const Node* sum = produced_by<AlongChannels>(graph, value, AlongChannels::Kind::kSum);
  if (sum == nullptr) return kNone;
  const float share = 1 / static_cast<float>(graph[sum->inputs[0]].channels());
  return sum->as<AlongChannels>()->parameter == share ? sum->inputs[0] : kNone;
}

// Whether `value` is the variance that goes with `centring`, the node x - mean(x).
bool is_variance(const Graph& graph, ValueId value, const Node& centring) {
  const ValueId squares = mean_of(graph, value);
  if (squares == kNone) return false;
  if (const Node* square = produced_by<Binary>(graph, squares, kMultiply)) {
    return square->inputs == std::vector{centring.output(), centring.output()};
  }
  const Node* difference = produced_by<Binary>(graph, squares, kSquaredDifference);
  return difference && difference->inputs == centring.inputs;
}

// (x - mean(x)) * rsqrt(variance(x) + epsilon)
Proposal recognize_layer_norm(const Graph& graph, const Node& node) {
  if (!node.is<Binary>(kMultiply) || node.finish.clamp != ops::Clamp{}) return {};
  return either_order(node, [&](ValueId centred, ValueId scale) -> Proposal {
    const Node* centring = produced_by<Binary>(graph, centred, kSubtract);
    const Node* rsqrt = produced_by<Unary>(graph, scale, kRsqrt);
    const Node* add = rsqrt ? produced_by<Binary>(graph, rsqrt->inputs[0], kAdd) : nullptr;
    if (centring == nullptr || add == nullptr) return {};
    const ValueId x = centring->inputs[0];
    const Value& epsilon = graph[add->inputs[1]];
    if (mean_of(graph, centring->inputs[1]) != x ||
        !is_variance(graph, add->inputs[0], *centring) || !epsilon.constant ||
        epsilon.shape.size() != 1 || graph[x].shape != graph[node.output()].shape) {
      return {};
    }
    AlongChannels normalize{AlongChannels::Kind::kNormalize};
    std::memcpy(&normalize.parameter, epsilon.constant, sizeof(float));
    return with_op(node, normalize, {x});
  });
}

constexpr std::array kRules = {
    fold_pad_into_filter<Conv>,
    fold_pad_into_filter<Depthwise>,
    fold_pad_into_max_pool,
    fold_clamp_into_producer,
    compose_lookups,
    tabulate_binary,
    recognize_silu,
    recognize_softplus,
    recognize_layer_norm,
};

bool is_threshold(const Graph& graph, const Node& node) {
  const Plain* plain = node.as<Plain>();
  if (plain == nullptr) return node.is<AlongChannels>(AlongChannels::Kind::kArgMax);
  const auto is_discrete = [&](ValueId id) {
    return (ops::kBool | kIndexTypes).contains(graph[id].type) || graph[id].is_bytes();
  };
  return plain->instance->op().is_discontinuous ||
         std::any_of(node.outputs.begin(), node.outputs.end(), is_discrete);
}

void mark_thresholded_convolutions(Graph& graph) {
  std::vector<bool> is_thresholded(graph.value_count());
  const std::vector<NodeId> order = graph.order();
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Node& node = graph.node(*id);
    const bool feeds_threshold = std::any_of(node.outputs.begin(), node.outputs.end(),
                                             [&](ValueId value) { return is_thresholded[value]; });
    if (node.as<Conv>() && feeds_threshold) {
      Conv conv = *node.as<Conv>();
      conv.is_thresholded = true;
      graph.replace(*id, with_op(node, conv, node.inputs));
    } else if (feeds_threshold ? !node.as<MatMul>() : is_threshold(graph, node)) {
      for (const ValueId input : node.inputs) is_thresholded[input] = true;
    }
  }
}

}  // namespace

// One pass is enough, because a rule looks only at earlier nodes, which are simple already.
void simplify(Graph& graph) {
  for (const NodeId id : graph.order()) {
    for (const auto rule : kRules) {
      if (Proposal proposal = rule(graph, graph.node(id))) graph.replace(id, std::move(*proposal));
    }
  }
  mark_thresholded_convolutions(graph);
}

}  // namespace twite::ir
