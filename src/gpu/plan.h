#pragma once

#include <cstddef>
#include <vector>

#include "gpu/kernel.h"
#include "gpu/settings.h"
#include "ir/graph.h"

namespace twite::gpu {

struct PlannedBuffer {
  size_t bytes = 0;
  std::vector<std::byte> contents;  // Empty unless it is a constant.
};

// An input or an output of a partition. Its buffer holds the tensor as the host does.
struct Edge {
  int binding;
  BufferId buffer;
  size_t bytes;
};

// All that a device needs to compute a graph.
struct Plan {
  std::vector<PlannedBuffer> buffers;
  std::vector<Kernel> kernels;  // In order.
  std::vector<Edge> inputs;
  std::vector<Edge> outputs;
};

// Whether a plan can hold the node's primitive.
bool has_kernel(const ir::Node& node);

// The graph has only nodes that the back end supports, and the precision is one that the device
// has. No kernel binds more than `max_buffers`, which is at least four.
Result<Plan> make_plan(const ir::Graph& graph, const Settings& settings, int max_buffers);

}  // namespace twite::gpu
