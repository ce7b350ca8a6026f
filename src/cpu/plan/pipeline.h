#pragma once

#include <span>
#include <vector>

#include "cpu/plan/pass.h"

namespace twite::cpu {

// Groups the stages into passes. Where it pays, consecutive stages form a pipeline: they advance
// together row by row, so that the values between them never leave the cache. That is how an
// inverted bottleneck, a squeeze-excite product with the convolution after it, and the two products
// and softmax of attention (whose rows are its heads) each become one pass. It changes no result.
std::vector<Pass> schedule(const ir::Graph& graph, std::span<const Stage> stages,
                           const Placement& placement, int threads);

}  // namespace twite::cpu
