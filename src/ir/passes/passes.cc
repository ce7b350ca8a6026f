#include "ir/passes/passes.h"

#include "ir/passes/rules.h"

namespace twite::ir {
namespace {

constexpr std::array kRules = {
    fold_pad_into_conv,       fold_pad_into_depthwise, fold_pad_into_max_pool,
    fold_clamp_into_producer, compose_lookups,         tabulate_binary,
    recognize_silu,           recognize_softplus,      recognize_layer_norm,
};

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
