#include "runtime/delegation.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/log.h"
#include "runtime/delegate_calls.h"
#include "runtime/original_graph.h"
#include "runtime/preparation.h"

namespace twite {
namespace {

// A graph that can never run is no reason to fail the others.
bool is_passed_over(const Graph& graph) {
  return graph.delegation.skippable || graph.name.starts_with("VALIDATION:") ||
         (graph.index > 0 && !graph.consistency.ok());
}

TfLiteStatus decline(const Graph& graph, const char* reason) {
  graph.reporter.fail("The delegate does not suit subgraph {}: {}", graph.index, reason);
  return kTfLiteApplicationError;
}

TfLiteStatus require_static_shapes(Graph& graph) {
  TF_LITE_ENSURE_STATUS(settle_shapes(graph));
  if (!graph.has_dynamic_tensors) return kTfLiteOk;
  TF_LITE_ENSURE_STATUS(allocate_tensors(graph));
  return decline(graph, "it only supports static-sized tensors, and the graph has dynamic ones.");
}

TfLiteStatus let_delegate_claim(Graph& graph, TfLiteDelegate& delegate) {
  remember_original(graph);
  DelegationState& state = graph.delegation;
  graph.is_ready = false;
  state.in_prepare = true;
  const TfLiteStatus status =
      graph.reporter.guard([&] { return call_prepare(graph.context, delegate); });
  state.in_prepare = false;
  state.lent.preview.clear();
  state.lent.preview_arrays.clear();
  if (status != kTfLiteOk) {
    graph.reporter.fail("The delegate failed to prepare subgraph {}.", graph.index);
    return kTfLiteDelegateError;
  }
  state.applied.push_back(&delegate);
  state.fixes_shapes |= !has_flag(delegate, kTfLiteDelegateFlagsAllowDynamicTensors);
  return kTfLiteOk;
}

// After kTfLiteDelegateError, the caller removes all delegates.
TfLiteStatus apply_to_graph(Graph& graph, TfLiteDelegate& delegate) {
  TF_LITE_ENSURE_STATUS(graph.reporter.check(graph.consistency));
  const bool takes_all = has_flag(delegate, kTfLiteDelegateFlagsHintFullyDelegatedToSingleDelegate);
  const bool is_static = !has_flag(delegate, kTfLiteDelegateFlagsAllowDynamicTensors);
  const bool was_ready = graph.is_ready;
  const bool was_frozen = graph.is_frozen();

  if (is_static && !takes_all) TF_LITE_ENSURE_STATUS(require_static_shapes(graph));
  TF_LITE_ENSURE_STATUS(let_delegate_claim(graph, delegate));
  if (takes_all && !graph.plan.empty() && !is_fully_delegated(graph)) {
    return decline(graph, "it promised to take every node, and left some.");
  }
  if (!was_ready && (takes_all || !is_static)) return kTfLiteOk;

  if (graph.reporter.guard([&] { return allocate_tensors(graph); }) != kTfLiteOk) {
    return kTfLiteDelegateError;
  }
  if (was_frozen && !is_static && graph.has_dynamic_tensors) {
    remove_delegates(graph);
    TF_LITE_ENSURE_STATUS(allocate_tensors(graph));
    return decline(graph, "it makes tensors dynamic, and an earlier delegate needs them static.");
  }
  return kTfLiteOk;
}

TfLiteStatus recover(Environment& environment, TfLiteStatus status) {
  if (status != kTfLiteDelegateError) return status;
  const TfLiteStatus rollback = remove_all_delegates(environment);
  if (rollback != kTfLiteOk) return rollback == kTfLiteUnresolvedOps ? rollback : kTfLiteError;
  environment.reporter.fail("Restored original execution plan after delegate application failure.");
  return kTfLiteDelegateError;
}

// A delegate that no longer suits the graph drops out, and the later ones still have their turn.
TfLiteStatus apply_undone(Graph& graph) {
  const std::vector<TfLiteDelegate*> delegates = std::exchange(graph.delegation.undone, {});
  TfLiteStatus result = kTfLiteOk;
  for (TfLiteDelegate* delegate : delegates) {
    const TfLiteStatus status = apply_to_graph(graph, *delegate);
    if (status == kTfLiteDelegateError) return status;
    if (status == kTfLiteError) {
      // The new shapes are at fault, so the delegates wait for better ones.
      undo_delegates(graph);
      graph.delegation.undone = delegates;
      return status;
    }
    if (result == kTfLiteOk) result = status;
  }
  return result;
}

}  // namespace

TfLiteStatus apply_delegate(Environment& environment, TfLiteDelegate* delegate, Ints subgraphs) {
  if (delegate == nullptr) {
    environment.reporter.fail("The delegate is null.");
    return recover(environment, kTfLiteDelegateError);
  }
  for (const int index : subgraphs) {
    Graph& graph = environment.graph(index);
    if (is_passed_over(graph)) continue;
    TF_LITE_ENSURE_STATUS(reapply_delegates(graph));
    TF_LITE_ENSURE_STATUS(
        recover(environment, graph.exclusively([&] { return apply_to_graph(graph, *delegate); })));
  }
  return kTfLiteOk;
}

TfLiteStatus apply_delegate_everywhere(Environment& environment, TfLiteDelegate* delegate) {
  std::vector<int> subgraphs(environment.graph_count());
  std::iota(subgraphs.begin(), subgraphs.end(), 0);
  return apply_delegate(environment, delegate, subgraphs);
}

TfLiteStatus apply_default_delegates(Environment& environment) {
  Graph& primary = environment.graph(0);
  if (environment.default_delegates.empty() || is_fully_delegated(primary)) return kTfLiteOk;
  TF_LITE_ENSURE_STATUS(environment.reporter.check(primary.consistency));
  for (const DelegateFactory& make : std::exchange(environment.default_delegates, {})) {
    const std::shared_ptr<TfLiteDelegate> delegate = make(&primary.context);
    if (delegate == nullptr) continue;
    environment.owned_delegates.push_back(delegate);
    const TfLiteStatus status = apply_delegate_everywhere(environment, delegate.get());
    if (status == kTfLiteDelegateError || status == kTfLiteApplicationError ||
        status == kTfLiteUnresolvedOps) {
      log_info("a default delegate was not applied, so the later ones are not tried");
      break;
    }
    if (status != kTfLiteOk) return kTfLiteError;
  }
  return kTfLiteOk;
}

TfLiteStatus reapply_delegates(Graph& graph) {
  if (graph.delegation.undone.empty()) return kTfLiteOk;
  return recover(graph.environment, graph.exclusively([&] { return apply_undone(graph); }));
}

// A graph that is waiting for a body to return keeps its kernels, which are on the stack.
TfLiteStatus remove_all_delegates(Environment& environment) {
  for (int i = 0; i < environment.graph_count(); ++i) {
    if (!environment.graph(i).is_busy) remove_delegates(environment.graph(i));
  }
  for (int i = 0; i < environment.graph_count(); ++i) {
    Graph& graph = environment.graph(i);
    if (graph.is_busy || graph.is_ready || is_passed_over(graph)) continue;
    TF_LITE_ENSURE_STATUS(graph.exclusively([&] { return allocate_tensors(graph); }));
  }
  return kTfLiteOk;
}

bool is_fully_delegated(const Graph& graph) {
  return !graph.plan.empty() && std::all_of(graph.plan.begin(), graph.plan.end(), [&](int node) {
    return graph.nodes[node].first.delegate != nullptr;
  });
}

}  // namespace twite
