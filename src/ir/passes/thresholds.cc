// See cpu/steps/winograd_safety.h.

#include <algorithm>

#include "ir/passes/rules.h"

namespace twite::ir {
namespace {

bool is_threshold(const Node& node) {
  return node.as<Call>() ? node.as<Call>()->is_threshold
                         : node.is<AlongChannels>(AlongChannels::Kind::kArgMax);
}

}  // namespace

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
    } else if (feeds_threshold ? !node.as<MatMul>() : is_threshold(node)) {
      for (const ValueId input : node.inputs) is_thresholded[input] = true;
    }
  }
}

}  // namespace twite::ir
