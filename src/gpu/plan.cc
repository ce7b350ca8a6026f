#include "gpu/plan.h"

#include <algorithm>

#include "gpu/buffer_reuse.h"
#include "gpu/kernels/kernels.h"

namespace twite::gpu {
namespace {

void add_chain(PlanBuilder& builder, const Chain& chain) {
  const ir::Node& head = *chain.front();
  if (head.as<ir::Conv>()) return add_convolution(builder, chain);
  if (head.as<ir::Depthwise>()) return add_depthwise(builder, chain);
  if (head.as<ir::MatMul>()) return add_matmul(builder, chain);
  if (head.as<ir::Pool>()) return add_pool(builder, chain);
  if (head.as<ir::AlongChannels>()) return add_along_channels(builder, chain);
  if (head.as<ir::Resize>()) return add_resize(builder, chain);
  if (head.as<ir::View>()) return add_view(builder, chain);
  if (head.as<ir::Pad>()) return add_pad(builder, chain);
  if (head.as<ir::Concat>()) return add_concat(builder, chain);
  add_elementwise(builder, chain);
}

}  // namespace

Plan make_plan(const ir::Graph& graph, const Settings& settings) {
  PlanBuilder builder(graph, settings);
  std::vector<bool> is_read(graph.value_count());
  for (const ir::NodeId id : graph.order()) {
    for (const ir::ValueId input : graph.node(id).inputs) is_read[input] = true;
  }
  for (ir::ValueId id = 0; id < graph.value_count(); ++id) {
    if (is_read[id] && !graph.producer(id) && !graph[id].constant) add_input(builder, id);
  }
  for (const Chain& chain : fuse(graph)) add_chain(builder, chain);
  for (ir::ValueId id = 0; id < graph.value_count(); ++id) {
    if (graph[id].is_external && graph.producer(id)) add_output(builder, id);
  }
  reuse_buffers(builder.plan());
  return std::move(builder.plan());
}

}  // namespace twite::gpu
