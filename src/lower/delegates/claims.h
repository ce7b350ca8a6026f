#pragma once

// Which nodes of a subgraph a delegate takes.

#include <vector>

#include "ir/backend.h"
#include "tensorflow/lite/c/common.h"

namespace twite::lower {

struct ClaimPolicy {
  const char* name;  // For logs.
  // A back end that runs plain kernels can take any node whose shapes do not depend on data, and
  // need not know them. Any other is asked about each node, at the shapes that it has now.
  bool needs_shapes = false;
  // These two count only then.
  bool takes_quantized = true;
  int max_partitions = 1;
};

struct Claims {
  std::vector<int> nodes;
  std::vector<int> loops;
};

Result<Claims> claim_nodes(TfLiteContext* subgraph, const ClaimPolicy& policy,
                           const ir::Backend& backend, const TfLiteDelegate* owner);

}  // namespace twite::lower
