#include "cpu/fusion.h"

#include <algorithm>

namespace twite::cpu {
namespace {

bool is_elementwise(const ir::Node& node) {
  return node.as<ir::Unary>() || node.as<ir::Binary>() || node.as<ir::Lookup>();
}

bool takes_epilogue(const ir::Node& node) {
  return !node.as<ir::View>() && !node.as<ir::Concat>() && !node.as<ir::Pad>() &&
         !node.may_have_effects();
}

class Chains {
 public:
  explicit Chains(const ir::Graph& graph)
      : graph_(graph), chain_of_(graph.value_count(), ir::kNone) {
    for (const ir::NodeId id : graph.order()) add(graph.node(id));
  }

  // A chain without effects is put off until it is needed.
  std::vector<Chain> in_order() && {
    is_placed_.assign(chains_.size(), false);
    for (int chain = 0; chain < chains_.size(); ++chain) {
      const ir::Node& last = *chains_[chain].back();
      if (last.may_have_effects() || graph_[last.output()].is_external) place_after_inputs(chain);
    }
    return std::move(ordered_);
  }

 private:
  void add(const ir::Node& node) {
    int chain = is_elementwise(node) ? chain_to_extend(node) : ir::kNone;
    if (chain == ir::kNone) {
      chain = static_cast<int>(chains_.size());
      chains_.emplace_back();
    }
    chains_[chain].push_back(&node);
    for (const ir::ValueId output : node.outputs) chain_of_[output] = chain;
  }

  // Of two candidates, the later.
  int chain_to_extend(const ir::Node& node) const {
    const ir::Value& output = graph_[node.output()];
    int best = ir::kNone;
    for (const ir::ValueId input : node.inputs) {
      const int chain = chain_of_[input];
      if (chain > best && takes_epilogue(*chains_[chain].front()) && !graph_.is_shared(input) &&
          graph_[input].shape == output.shape && graph_[input].bytes() == output.bytes()) {
        best = chain;
      }
    }
    return best;
  }

  // The values that a chain takes from other chains, largest first.
  std::vector<ir::ValueId> awaited_by(int chain) const {
    std::vector<ir::ValueId> values;
    for (const ir::Node* node : chains_[chain]) {
      for (const ir::ValueId input : node->inputs) {
        if (chain_of_[input] != ir::kNone && chain_of_[input] != chain) values.push_back(input);
      }
    }
    std::stable_sort(values.begin(), values.end(), [&](ir::ValueId a, ir::ValueId b) {
      return graph_[a].bytes() > graph_[b].bytes();
    });
    return values;
  }

  // Depth first, with a stack of its own, because a graph may be very deep.
  void place_after_inputs(int root) {
    struct Visit {
      int chain;
      bool has_inputs;
    };
    for (std::vector<Visit> stack = {{root, false}}; !stack.empty();) {
      const Visit visit = stack.back();
      stack.pop_back();
      if (is_placed_[visit.chain]) continue;
      if (visit.has_inputs) {
        is_placed_[visit.chain] = true;
        ordered_.push_back(chains_[visit.chain]);
        continue;
      }
      stack.push_back({visit.chain, true});
      for (const ir::ValueId value : awaited_by(visit.chain))
        stack.push_back({chain_of_[value], false});
    }
  }

  const ir::Graph& graph_;
  std::vector<Chain> chains_;
  std::vector<int> chain_of_;  // By value.
  std::vector<bool> is_placed_;
  std::vector<Chain> ordered_;
};

}  // namespace

std::vector<Chain> fuse(const ir::Graph& graph) { return Chains(graph).in_order(); }

}  // namespace twite::cpu
