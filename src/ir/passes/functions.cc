// Functions of floats that converters write as several operators.

#include <algorithm>
#include <cstring>

#include "ir/passes/rules.h"

namespace twite::ir {
namespace {

bool is_all_ones(const Value& value) {
  const auto* elements = reinterpret_cast<const float*>(value.constant.get());
  return elements &&
         std::all_of(elements, elements + value.shape.size(), [](float x) { return x == 1; });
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
  if (const Node* square = produced_by<Unary>(graph, squares, kSquare))
    return square->inputs[0] == centring.output();
  if (const Node* square = produced_by<Binary>(graph, squares, kMultiply)) {
    return square->inputs == std::vector{centring.output(), centring.output()};
  }
  const Node* difference = produced_by<Binary>(graph, squares, kSquaredDifference);
  return difference && difference->inputs == centring.inputs;
}

}  // namespace

Proposal fold_clamp_into_producer(const Graph& graph, const Node& node) {
  if (!node.is<Unary>(kIdentity)) return {};
  const ValueId input = node.inputs[0];
  const Node* producer = graph.producer(input);
  if (producer == nullptr || graph.is_shared(input) || graph[input].type != ElementType::kFloat32 ||
      graph[node.output()].type != ElementType::kFloat32)
    return {};
  if (!(producer->as<Conv>() || producer->as<Depthwise>() || producer->as<MatMul>() ||
        producer->as<Pool>() || producer->as<Unary>() || producer->as<Binary>())) {
    return {};
  }
  Node clamped = with_op(node, producer->op, producer->inputs);
  const Clamp& outer = node.finish.clamp;
  clamped.finish.clamp = {outer(producer->finish.clamp.min), outer(producer->finish.clamp.max)};
  return clamped;
}

Proposal recognize_silu(const Graph& graph, const Node& node) {
  if (!node.is<Binary>(kMultiply)) return {};
  return either_order(node, [&](ValueId x, ValueId gate) -> Proposal {
    const Node* logistic = produced_by<Unary>(graph, gate, kLogistic);
    if (logistic == nullptr || logistic->inputs[0] != x || graph.is_shared(gate)) return {};
    return with_op(node, Unary{kSilu}, {x});
  });
}

// Converters write softplus as log(1 + exp(x)), whose exponential overflows from x = 88.8 on.
Proposal recognize_softplus(const Graph& graph, const Node& node) {
  const Node* add =
      node.is<Unary>(kLog) ? produced_by<Binary>(graph, node.inputs[0], kAdd) : nullptr;
  if (add == nullptr) return {};
  return either_order(*add, [&](ValueId power, ValueId one) -> Proposal {
    const Node* exp = produced_by<Unary>(graph, power, kExp);
    if (exp == nullptr || graph[power].shape.size() != graph[node.output()].shape.size() ||
        !is_all_ones(graph[one]))
      return {};
    return with_op(node, Unary{kSoftplus}, exp->inputs);
  });
}

// (x - mean(x)) * rsqrt(variance(x) + epsilon)
Proposal recognize_layer_norm(const Graph& graph, const Node& node) {
  if (!node.is<Binary>(kMultiply) || node.finish.clamp != Clamp{}) return {};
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
    std::memcpy(&normalize.parameter, epsilon.constant.get(), sizeof(float));
    return with_op(node, normalize, {x});
  });
}

}  // namespace twite::ir
