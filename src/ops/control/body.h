#pragma once

#include <vector>

#include "ops/node.h"

namespace twite::ops {

// The builtin codes of a subgraph's nodes, without those that a delegate added. It serves operators
// that recognize their body instead of running it.
Result<std::vector<int>> operators_in_body(const Node& node, int subgraph_index);

}  // namespace twite::ops
