#include "cpu/delegate.h"

#include "cpu/builtin_node.h"
#include "cpu/constants.h"
#include "cpu/instruction_set.h"
#include "cpu/reporting.h"
#include "cpu/settings.h"
#include "cpu/weights/cache_file.h"
#include "model/file_mappings.h"
#include "runtime/int_array.h"
#include "runtime/model_bytes.h"
#include "runtime/remarks.h"
#include "runtime/services.h"
#include "tensorflow/lite/builtin_ops.h"

namespace twite::cpu {
namespace {

struct NodeEntry {
  NodeEntry(TfLiteContext* context, int index) {
    if (context->GetNodeAndRegistration(context, index, &node, &registration) == kTfLiteOk) {
      builtin = BuiltinNode::of(*node, *registration);
    }
  }

  TfLiteNode* node = nullptr;
  TfLiteRegistration* registration = nullptr;
  BuiltinNode* builtin = nullptr;
};

// The kernel of one group of claimed nodes. Their own kernels still work out the shapes.
class Partition {
 public:
  Partition(TfLiteContext* context, const TfLiteDelegateParams& params)
      : delegate_(*static_cast<const Delegate*>(params.delegate->data_)) {
    nodes_.reserve(params.nodes_to_replace->size);
    std::vector<int> codes;
    for (const int index : ints_of(params.nodes_to_replace)) {
      const NodeEntry entry(context, index);
      nodes_.push_back(*entry.node);
      codes.push_back(entry.registration->builtin_code);
      sources_.push_back({index,
                          operator_name(*entry.registration),
                          {context, &nodes_.back()},
                          &entry.builtin->instance(),
                          entry.builtin->lowering(),
                          true});
    }
    for (const TfLiteIntArray* tensors : {params.input_tensors, params.output_tensors}) {
      external_tensors_.insert(external_tensors_.end(), ints_of(tensors).begin(),
                               ints_of(tensors).end());
    }
    constants_ = FoldedConstants(sources_, nodes_, codes, external_tensors_);
  }

  Status prepare(TfLiteContext* context) {
    for (const ir::SourceNode& source : sources_) {
      const Status status = source.instance->prepare(source.node);
      TWITE_REQUIRE(status.ok(), "{}\nNode number {} ({}) failed to prepare.", status.message(),
                    source.index, source.name);
      TWITE_REQUIRE(source.instance->timing() != ops::Timing::kDynamic,
                    "node {} ({}) became dynamic after the delegate took it", source.index,
                    source.name);
    }
    const bool is_first = program_ == nullptr;
    const Machine machine{delegate_.kernels(), delegate_.pool(), delegate_.weight_cache(),
                          delegate_.weight_observer(), delegate_.shares_small_work()};
    TWITE_ASSIGN(program_,
                 Program::compile(context, sources_, external_tensors_, machine, weights_));
    constants_.release(context, program_->plain_inputs());
    // What plain kernels read comes back when they do.
    if (is_first) give_back_file_pages(model_bytes(context).data(), model_bytes(context).size());
    unflushed_cache_ = machine.weight_cache;
    return {};
  }

  Status invoke(TfLiteContext* context) {
    if (unflushed_cache_) std::exchange(unflushed_cache_, nullptr)->flush();
    const Status status = program_->run(context, true);
    if (status.ok()) return {};
    const auto failed = std::find_if(
        sources_.begin(), sources_.end(),
        [&](const ir::SourceNode& source) { return source.index == program_->failed_node(); });
    return invalid("{}\nNode number {} ({}) failed to invoke.", status.message(), failed->index,
                   failed->name);
  }

 private:
  const Delegate& delegate_;
  std::vector<TfLiteNode> nodes_;  // The runtime's own may move.
  std::vector<ir::SourceNode> sources_;
  std::vector<int> external_tensors_;
  FoldedConstants constants_;
  WeightKeeper weights_;
  std::unique_ptr<Program> program_;
  WeightCache* unflushed_cache_ = nullptr;
};

void* create_partition(TfLiteContext* context, const char* params, size_t /*length*/) {
  void* partition = TfLiteKernelInitFailed();
  reporting_to(context, [&] {
    partition = new Partition(context, *reinterpret_cast<const TfLiteDelegateParams*>(params));
    return Status();
  });
  return partition;
}

template <Status (Partition::*Method)(TfLiteContext*)>
TfLiteStatus call(TfLiteContext* context, TfLiteNode* node) {
  return reporting_to(context,
                      [&] { return (static_cast<Partition*>(node->user_data)->*Method)(context); });
}

constexpr TfLiteRegistration kPartitionKernel = {
    .init = create_partition,
    .free = [](TfLiteContext*, void* partition) { delete static_cast<Partition*>(partition); },
    .prepare = call<&Partition::prepare>,
    .invoke = call<&Partition::invoke>,
    .builtin_code = kTfLiteBuiltinDelegate,
    .custom_name = "TfLiteXNNPackDelegate",
    .version = 2,
};

// Whether a node is taken does not depend on shapes: one that the tuned kernels turn down for its
// present shapes runs on its plain kernel inside the partition.
Status check_claimable(TfLiteContext* context, const TfLiteDelegate* delegate,
                       const NodeEntry& entry) {
  TWITE_REQUIRE(entry.builtin != nullptr, "its kernel is not a built-in one");
  for (const int output : ints_of(entry.node->outputs)) {
    const TfLiteDelegate* owner = output < 0 ? nullptr : context->tensors[output].delegate;
    TWITE_REQUIRE(owner == nullptr || owner == delegate, "its output belongs to another delegate");
  }
  ops::Instance& instance = entry.builtin->instance();
  TWITE_TRY(instance.classify({context, entry.node}));
  TWITE_REQUIRE(instance.timing() != ops::Timing::kDynamic,
                "it is control flow, or its shapes depend on data");
  return {};
}

Status claim_nodes(TfLiteContext* context, TfLiteDelegate* delegate) {
  TfLiteIntArray* plan = nullptr;
  TWITE_REQUIRE(context->GetExecutionPlan(context, &plan) == kTfLiteOk,
                "the plan is not available");
  std::vector<int> claimed;
  for (const int index : ints_of(plan)) {
    const NodeEntry entry(context, index);
    if (const Status status = check_claimable(context, delegate, entry); status.ok()) {
      claimed.push_back(index);
    } else {
      remark_left(context, "cpu", index, status.message());
    }
  }
  TWITE_REQUIRE(context->ReplaceNodeSubsetsWithDelegateKernels(
                    context, kPartitionKernel, copy_ints(claimed).get(), delegate) == kTfLiteOk,
                "the cpu delegate could not replace its nodes");
  return {};
}

TfLiteStatus prepare_delegate(TfLiteContext* context, TfLiteDelegate* delegate) {
  if (selected_path() != Path::kFused || preserves_all_tensors(context)) return kTfLiteOk;
  return reporting_to(context, [&] { return claim_nodes(context, delegate); });
}

}  // namespace

Delegate::Delegate(const Options& options)
    : TfLiteDelegate{.data_ = this,
                     .Prepare = prepare_delegate,
                     .flags = kTfLiteDelegateFlagsPerOperatorProfiling |
                              (options.allow_resize ? kTfLiteDelegateFlagsAllowDynamicTensors : 0)},
      kernels_(options.kernels ? *options.kernels : best_kernels()),
      pool_(options.threads > 1 ? std::make_unique<ThreadPool>(options.threads) : nullptr),
      shares_small_work_(options.shares_small_work),
      weight_cache_(options.weight_cache_path.empty()
                        ? nullptr
                        : std::make_unique<WeightCache>(options.weight_cache_path)),
      weight_observer_(options.weight_observer) {}

Delegate::~Delegate() = default;

}  // namespace twite::cpu
