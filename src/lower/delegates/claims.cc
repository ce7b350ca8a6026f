#include "lower/delegates/claims.h"

#include <algorithm>
#include <unordered_set>

#include "lower/builtin_node.h"
#include "lower/loop_regions.h"
#include "lower/named_operators.h"
#include "lower/partition.h"
#include "runtime/graph.h"
#include "runtime/remarks.h"

namespace twite::lower {
namespace {

// ---- For a back end that runs plain kernels. ----

// Trying a call or a loop costs as much as inlining it, so an interpreter tries only so many nodes.
// The count starts anew with the first subgraph.
struct InliningBudget {
  static constexpr int kNodes = 64 * Importer::kMaxInlinedNodes;
  int left = kNodes;
};

Status check_call(const SourceNode& source, const TfLiteDelegate* owner) {
  int& left = interpreter_state<InliningBudget>(source.origin.subgraph).left;
  TWITE_REQUIRE_OR(left > 0, exhausted("the model has inlined as much as it may"));
  int nodes = 0;
  const Status status =
      &source.builtin->op() == &ops::kWhile
          ? regions_of_loop(source, owner, nodes, false).status()
          : region_of({&source, 1}, ints_of(source.raw.outputs), owner, nodes).status();
  left -= nodes;
  if (!status.ok()) return wrap(status, "it is control flow that cannot be compiled: {}");
  return {};
}

// A node that the tuned kernels turn down at some shape runs on its plain kernel inside the
// partition.
Status check_for_any_shape(const SourceNode& source, const TfLiteDelegate* owner) {
  TfLiteContext* subgraph = source.origin.subgraph;
  for (const int output : ints_of(source.raw.outputs)) {
    if (output == kTfLiteOptionalTensor) continue;
    const TfLiteTensor& tensor = subgraph->tensors[output];
    TWITE_SUPPORT_ONLY(tensor.delegate == nullptr || tensor.delegate == owner,
                       "its output belongs to another delegate");
    TWITE_SUPPORT_ONLY(tensor.type != kTfLiteResource || source.raw.inputs->size == 0 ||
                           &source.builtin->op() == &ops::kWhile,
                       "it computes a resource");
  }
  ops::Instance& instance = source.builtin->instance();
  TWITE_TRY(instance.classify({subgraph, &source.raw}));
  if (&instance.op() == &ops::kWhile || &instance.op() == &ops::kStablehloComposite)
    return check_call(source, owner);
  TWITE_SUPPORT_ONLY(instance.timing() != ops::Timing::kDynamic,
                     "it is control flow, or its shapes depend on data");
  return {};
}

Claims claim_for_any_shape(TfLiteContext* subgraph, const ClaimPolicy& policy,
                           const TfLiteDelegate* owner) {
  const Graph& graph = Graph::of(subgraph);
  if (graph.index == 0) interpreter_state<InliningBudget>(subgraph) = {};
  Claims claims;
  for (const int index : graph.plan) {
    const Result<SourceNode> source = source_node(subgraph, index);
    const Status status = source.ok() ? check_for_any_shape(*source, owner) : wrap(source, "{}");
    if (!status.ok()) {
      remark_left(subgraph, policy.name, index, status.message());
    } else {
      (&source->builtin->op() == &ops::kWhile ? claims.loops : claims.nodes).push_back(index);
    }
  }
  return claims;
}

// ---- For any other. ----

bool has_quantized_tensor(const ops::Node& node) {
  const auto is_quantized = [](ops::Tensor tensor) {
    return tensor && (kQuantized8.contains(tensor.type()) || type_bits(tensor.type()) < 8);
  };
  for (int i = 0; i < node.input_count(); ++i) {
    if (is_quantized(node.input(i))) return true;
  }
  return is_quantized(node.output());
}

Status check_primitives(const Region& region, const ir::Backend& backend) {
  Evaluator evaluator(region);
  TWITE_TRY(evaluator.fold_weights());
  for (const TensorId input : region.inputs)
    evaluator.set_input(input, argument_of(region.tensors[input].origin.tensor()));
  FilterMemory filters(region.nodes.size());
  GraphBuilder builder(evaluator, filters, backend.abilities());
  TWITE_TRY(builder.build());
  const ir::Graph& graph = builder.graph();
  for (const ir::NodeId id : graph.order()) TWITE_TRY(backend.supports(graph, graph.node(id)));
  return {};
}

// Gives whether the node has work to do on each invocation. One that has none is a constant by now.
Result<bool> check_for_present_shapes(TfLiteContext* subgraph, int index, const ClaimPolicy& policy,
                                      const ir::Backend& backend) {
  TWITE_ASSIGN(const SourceNode source, source_node(subgraph, index));
  const ops::Timing timing = source.builtin->instance().timing();
  if (timing == ops::Timing::kFolded) return false;
  TWITE_SUPPORT_ONLY(timing == ops::Timing::kStatic && source.builtin->lowering() != plain,
                     "it has no GPU kernel");
  TWITE_SUPPORT_ONLY(policy.takes_quantized || !has_quantized_tensor({subgraph, &source.raw}),
                     "quantized inference is off");
  int inlined = 0;
  TWITE_ASSIGN(const Region region,
               region_of({&source, 1}, ints_of(source.raw.outputs), nullptr, inlined));
  TWITE_TRY(check_primitives(region, backend));
  return true;
}

// The nodes of the groups that have the most working nodes.
Result<std::vector<int>> largest_groups(TfLiteContext* context, Ints claimable,
                                        const std::unordered_set<int>& working,
                                        const ClaimPolicy& policy) {
  TfLiteDelegateParams* groups = nullptr;
  int count = 0;
  TWITE_SUPPORT_ONLY(context->PreviewDelegatePartitioning(context, copy_ints(claimable).get(),
                                                          &groups, &count) == kTfLiteOk,
                     "the graph cannot be partitioned");
  std::vector<std::pair<int64_t, int>> ranking;
  for (int i = 0; i < count; ++i) {
    const Ints nodes = ints_of(groups[i].nodes_to_replace);
    const int64_t work =
        std::count_if(nodes.begin(), nodes.end(), [&](int node) { return working.contains(node); });
    ranking.emplace_back(-work, i);
  }
  std::sort(ranking.begin(), ranking.end());
  std::vector<int> claimed;
  for (int rank = 0; rank < ranking.size(); ++rank) {
    const auto [work, i] = ranking[rank];
    const char* reason = work == 0 ? "its group has only constants to compute"
                                   : "its group is not among the max_delegated_partitions largest";
    for (const int node : ints_of(groups[i].nodes_to_replace)) {
      if (work != 0 && rank < std::max(policy.max_partitions, 1)) {
        claimed.push_back(node);
      } else {
        remark_left(context, policy.name, node, reason);
      }
    }
  }
  return claimed;
}

}  // namespace

Result<Claims> claim_nodes(TfLiteContext* subgraph, const ClaimPolicy& policy,
                           const ir::Backend& backend, const TfLiteDelegate* owner) {
  if (!policy.needs_shapes) return claim_for_any_shape(subgraph, policy, owner);
  std::vector<int> claimable;
  std::unordered_set<int> working;
  for (const int index : Graph::of(subgraph).plan) {
    const Result<bool> has_work = check_for_present_shapes(subgraph, index, policy, backend);
    if (!has_work.ok()) {
      remark_left(subgraph, policy.name, index, has_work.message());
      continue;
    }
    claimable.push_back(index);
    if (*has_work) working.insert(index);
  }
  Claims claims;
  TWITE_ASSIGN(claims.nodes, largest_groups(subgraph, claimable, working, policy));
  return claims;
}

}  // namespace twite::lower
