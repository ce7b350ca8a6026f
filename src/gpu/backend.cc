#include "gpu/backend.h"

#include "gpu/kernels/window.h"
#include "gpu/plan.h"
#include "gpu/tiling.h"

namespace twite::gpu {
namespace {

// Mesa ends a thread's loops after 65,535 steps in all, without a word, and other drivers have a
// watchdog. It also keeps the index of an ARG_MAX within what a float can count.
constexpr int64_t kMaxSteps = 1 << 15;

Status check_value(const ir::Value& value) {
  TWITE_SUPPORT_ONLY(value.type == ElementType::kFloat32 || value.is_bytes(), "it computes on {}",
                     value.type);
  return {};
}

// What one thread may have to loop over. Only a long loop without taps is sure to get a team.
int64_t steps_of(const ir::Graph& graph, const ir::Node& node) {
  constexpr int kPassesOverChannels = 3;
  const int64_t slices = slices_of(graph[node.inputs[0]].channels());
  const auto taps = [](const auto& op) { return int64_t{op.rows.taps} * op.columns.taps; };
  const auto* conv = node.as<ir::Conv>();
  if (conv && taps(*conv) > 1) return taps(*conv) * slices;
  if (const auto* depthwise = node.as<ir::Depthwise>()) return taps(*depthwise);
  if (const auto* pool = node.as<ir::Pool>()) return reach_of(*pool) / kLargestTeam;
  if (node.as<ir::AlongChannels>()) return kPassesOverChannels * slices / kLargestTeam;
  return conv || node.as<ir::MatMul>() ? slices / kLargestTeam : 0;
}

}  // namespace

// Indices are no operands, except of the reshape that ends the lowering of ARG_MAX.
Status Backend::supports(const ir::Graph& graph, const ir::Node& node) const {
  TWITE_SUPPORT_ONLY(has_kernel(node), "it has no GPU kernel");
  const auto is_arg_max = [](const ir::Node* node) {
    return node && node->is<ir::AlongChannels>(ir::AlongChannels::Kind::kArgMax);
  };
  if (is_arg_max(graph.producer(node.inputs[0]))) return {};
  for (const ir::ValueId input : node.inputs) TWITE_TRY(check_value(graph[input]));
  TWITE_SUPPORT_ONLY(steps_of(graph, node) <= kMaxSteps, "a thread would loop for too long");
  return is_arg_max(&node) ? Status() : check_value(graph[node.output()]);
}

Result<std::unique_ptr<ir::Executable>> Backend::compile(const ir::Graph& graph) {
  TWITE_ASSIGN(std::unique_ptr<ir::Executable> executable, accelerator_.build(graph));
  return executable;
}

}  // namespace twite::gpu
