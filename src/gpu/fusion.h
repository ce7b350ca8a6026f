#pragma once

#include <vector>

#include "ir/graph.h"

namespace twite::gpu {

// A node, and the elementwise nodes that are applied to its result while that is in registers.
using Chain = std::vector<const ir::Node*>;

// Every node in one chain, and the chains in an order in which they can run. No chain's kernel
// needs more than `max_buffers`, which is at least four.
std::vector<Chain> fuse(const ir::Graph& graph, int max_buffers);

}  // namespace twite::gpu
