#pragma once

#include <vector>

#include "ir/graph.h"

namespace twite::cpu {

// A node and its epilogue: elementwise nodes, each of which is the only reader of the one before.
// They rework each block of the result in place while it is still in the first-level cache. A
// convolution, the addition of a residual and a SiLU are one chain, and write one value.
using Chain = std::vector<const ir::Node*>;

// Every node in one chain, and the chains in an order in which they can run. A chain directly
// follows the one that gives its largest input where it can, so that the two may share a pipeline.
std::vector<Chain> fuse(const ir::Graph& graph);

}  // namespace twite::cpu
