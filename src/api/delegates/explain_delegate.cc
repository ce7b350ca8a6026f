#include "base/guard.h"
#include "lower/delegates/gpu_delegate.h"
#include "lower/reporting.h"
#include "runtime/delegate_calls.h"
#include "runtime/environment.h"
#include "runtime/int_array.h"
#include "runtime/remarks.h"
#include "tensorflow/lite/interpreter_builder.h"
#include "twite/delegation.h"

namespace twite {
namespace {

// Gathers what is said about each node that the interpreter has at first.
class Explainer {
 public:
  explicit Explainer(tflite::Interpreter& interpreter) : interpreter_(interpreter) {
    for (int graph = 0; graph < interpreter.subgraphs_size(); ++graph) {
      std::vector<Remarks>& nodes = remarks_.emplace_back();
      nodes.resize(interpreter.subgraph(graph)->nodes_size());
    }
    listen_to_remarks(context(), [this](Remark remark, int graph, int node, const char* reason) {
      if (node < 0 || node >= remarks_[graph].size()) return;
      Remarks& about_node = remarks_[graph][node];
      (remark == Remark::kLeft ? about_node.left : about_node.plain_kernel) = reason;
    });
  }
  Explainer(const Explainer&) = delete;
  Explainer& operator=(const Explainer&) = delete;
  ~Explainer() { listen_to_remarks(context(), nullptr); }

  Delegation conclude() const {
    Delegation delegation = {kTfLiteOk};
    for (int graph = 0; graph < remarks_.size(); ++graph) {
      std::vector<int> partition_of(remarks_[graph].size(), NodePlacement::kLeft);
      for (const int index : interpreter_.subgraph(graph)->execution_plan()) {
        const Ints taken = replaced_nodes(interpreter_.node_and_registration(graph, index)->first);
        for (const int node : taken) {
          if (node < partition_of.size()) partition_of[node] = delegation.partitions;
        }
        if (!taken.empty()) ++delegation.partitions;
      }
      for (int node = 0; node < partition_of.size(); ++node) {
        const bool is_left = partition_of[node] == NodePlacement::kLeft;
        delegation.nodes.push_back(
            {graph, node, partition_of[node], remarks_[graph][node].reason(is_left)});
      }
    }
    return delegation;
  }

 private:
  struct Remarks {
    std::string left;
    std::string plain_kernel;

    // The GPU leaves a node for the same reason that the CPU has no tuned kernel for it.
    std::string reason(bool is_left) const {
      if (!is_left) return plain_kernel;
      return left.empty() || plain_kernel.empty() ? left : format("{}: {}", left, plain_kernel);
    }
  };

  TfLiteContext* context() { return interpreter_.primary_subgraph().context(); }

  tflite::Interpreter& interpreter_;
  std::vector<std::vector<Remarks>> remarks_;
};

// Claims what the GPU delegate in its `data_` would, for a kernel that does nothing.
TfLiteStatus claim_as_gpu(TfLiteContext* context, TfLiteDelegate* stand_in) {
  return lower::reporting_to(context, [&]() -> Status {
    TWITE_ASSIGN(const lower::Claims claims,
                 lower::Delegate::of(static_cast<TfLiteDelegate*>(stand_in->data_)).claim(context));
    TWITE_REQUIRE(
        context->ReplaceNodeSubsetsWithDelegateKernels(
            context, {.custom_name = "gpu"}, copy_ints(claims.nodes).get(), stand_in) == kTfLiteOk,
        "the graph cannot be partitioned");
    return {};
  });
}

}  // namespace

Delegation explain_delegate(const tflite::FlatBufferModel& model,
                            const tflite::OpResolver& resolver, TfLiteDelegate* delegate) {
  Result<Delegation> delegation = guarded([&]() -> Delegation {
    std::unique_ptr<tflite::Interpreter> interpreter;
    TfLiteStatus status = tflite::InterpreterBuilder(model, resolver)(&interpreter);
    if (status != kTfLiteOk) return {status};
    interpreter->environment().default_delegates.clear();
    Explainer explainer(*interpreter);
    status = interpreter->ModifyGraphWithDelegate(delegate);
    if (status == kTfLiteOk) status = interpreter->AllocateTensors();
    return status == kTfLiteOk ? explainer.conclude() : Delegation{status};
  });
  if (delegation.ok()) return *std::move(delegation);
  model.error_reporter()->Report("%s", delegation.message());
  return {};
}

Delegation preview_gpu_delegate(const tflite::FlatBufferModel& model,
                                const tflite::OpResolver& resolver, const TfLiteDelegate* gpu) {
  if (gpu == nullptr) return explain_delegate(model, resolver, nullptr);
  TfLiteDelegate stand_in = {
      .data_ = const_cast<TfLiteDelegate*>(gpu), .Prepare = claim_as_gpu, .flags = gpu->flags};
  return explain_delegate(model, resolver, &stand_in);
}

}  // namespace twite
