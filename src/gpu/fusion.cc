#include "gpu/fusion.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace twite::gpu {
namespace {

constexpr size_t kMaxFusedNodes = 3;

// A filter's kernel has a source, a target, weights, and its biases and scales. Any other has a
// source, a target and at most one more.
int own_buffers(const ir::Node& node) {
  return node.as<ir::Conv>() || node.as<ir::Depthwise>() ? 4 : 3;
}

// When it is fused, for its second operand or its table.
bool adds_buffer(const ir::Node* node) { return !node->as<ir::Unary>(); }

bool has_room(const Chain& chain, const ir::Node& next, int max_buffers) {
  // A concatenation is several kernels, and a view is often none.
  if (chain.front()->as<ir::Concat>() || chain.front()->as<ir::Copy>()) return false;
  const auto added =
      std::count_if(chain.begin() + 1, chain.end(), adds_buffer) + adds_buffer(&next);
  return chain.size() <= kMaxFusedNodes && own_buffers(*chain.front()) + added <= max_buffers;
}

}  // namespace

// A chain moves to the place of its last node, where all the operands exist.
std::vector<Chain> fuse(const ir::Graph& graph, int max_buffers) {
  std::vector<Chain> chains;
  std::unordered_map<ir::ValueId, size_t> chain_ending_in;
  for (const ir::NodeId id : graph.order()) {
    const ir::Node& node = graph.node(id);
    const auto continues = [&](ir::ValueId input) {
      return node.is_elementwise() && graph.producer(input) && !graph.is_shared(input) &&
             graph[input].shape == graph[node.output()].shape &&
             has_room(chains[chain_ending_in[input]], node, max_buffers);
    };
    const auto input = std::find_if(node.inputs.begin(), node.inputs.end(), continues);
    Chain chain;
    if (input != node.inputs.end()) chain = std::exchange(chains[chain_ending_in[*input]], {});
    chain.push_back(&node);
    chain_ending_in[node.output()] = chains.size();
    chains.push_back(std::move(chain));
  }
  std::erase(chains, Chain());
  return chains;
}

}  // namespace twite::gpu
