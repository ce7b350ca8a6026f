#pragma once

#include <vector>

#include "ir/lowering.h"

namespace twite::gpu {

struct ClaimPolicy {
  bool takes_quantized = true;
  int max_partitions = 1;
};

// The nodes that the delegate takes from a prepared subgraph.
Result<std::vector<int>> claim_nodes(TfLiteContext* context, const ClaimPolicy& policy);

// A node as the GPU lowers it. It fails unless the node's kernel is built in, and is only for use
// inside the delegate's `Prepare`.
Result<ir::SourceNode> source_node(TfLiteContext* context, int index);

}  // namespace twite::gpu
