#include "gpu/plan.h"

#include <utility>

#include "gpu/buffer_reuse.h"
#include "gpu/kernels/kernels.h"

namespace twite::gpu {
namespace {

using Generator = void (*)(PlanBuilder&, const Chain&);

Generator generator_of(const ir::Node& node) {
  if (node.as<ir::Conv>()) return add_convolution;
  if (node.as<ir::Depthwise>()) return add_depthwise;
  if (node.as<ir::MatMul>()) return add_matmul;
  if (node.as<ir::Pool>()) return add_pool;
  if (node.as<ir::AlongChannels>()) return add_along_channels;
  if (node.as<ir::Resize>()) return add_resize;
  if (node.as<ir::Copy>()) return add_view;
  if (node.as<ir::Pad>()) return add_pad;
  if (node.as<ir::Concat>()) return add_concat;
  return node.is_elementwise() ? add_elementwise : nullptr;
}

}  // namespace

bool has_kernel(const ir::Node& node) { return generator_of(node) != nullptr; }

Result<Plan> make_plan(const ir::Graph& graph, const Settings& settings, int max_buffers) {
  PlanBuilder builder(graph, settings);
  std::vector<bool> is_read(graph.value_count());
  for (const ir::NodeId id : graph.order()) {
    for (const ir::ValueId input : graph.node(id).inputs) is_read[input] = true;
  }
  for (ir::ValueId id = 0; id < graph.value_count(); ++id) {
    if (is_read[id] && !graph.producer(id) && !graph[id].constant) add_input(builder, id);
  }
  for (const Chain& chain : fuse(graph, max_buffers)) {
    TWITE_TRY(builder.load_weights(*chain.front()));
    generator_of (*chain.front())(builder, chain);
  }
  for (ir::ValueId id = 0; id < graph.value_count(); ++id) {
    if (graph[id].is_bound() && graph.producer(id)) add_output(builder, id);
  }
  reuse_buffers(builder.plan());
  return std::move(builder.plan());
}

}  // namespace twite::gpu
