// Operators that call one of their subgraphs, once.

#include <algorithm>
#include <atomic>

#include "base/platform/fork.h"
#include "ops/control/callee.h"
#include "ops/control/registry.h"
#include "ops/control/value.h"
#include "ops/layout/checks.h"
#include "ops/operator.h"
#include "tensorflow/lite/core/subgraph.h"

namespace twite::ops {
namespace {

// The inputs from `first_argument` on go to the chosen branch, and its results are the outputs.
class Branching : public Kernel {
 protected:
  explicit Branching(int first_argument) : first_argument_(first_argument) {}

  Status prepare_branches(const Node& node, std::span<const int> subgraphs) {
    collect_inputs(node, first_argument_, arguments_);
    branches_.resize(subgraphs.size());
    for (size_t i = 0; i < subgraphs.size(); ++i) {
      TWITE_TRY(branches_[i].prepare(node, subgraphs[i], arguments_, node.output_count()));
    }
    for (int i = 0; i < node.output_count(); ++i) {
      TWITE_TRY(declare_output(node, i, common_result(i)));
    }
    return {};
  }

  Status run_branch(const Node& node, size_t choice) {
    collect_inputs(node, first_argument_, arguments_);
    Callee& branch = branches_[choice];
    TWITE_TRY(branch.call(arguments_));
    for (int i = 0; i < node.output_count(); ++i) {
      TWITE_TRY(copy_to_output(branch.result(i, arguments_), node, i));
    }
    return {};
  }

 private:
  // Null unless every branch always gives this result one shape.
  Tensor common_result(int position) const {
    const Tensor first = branches_.front().fixed_result(position, arguments_);
    const auto agrees = [&](const Callee& branch) {
      const Tensor result = branch.fixed_result(position, arguments_);
      return result && same_shape(result, first);
    };
    return std::all_of(branches_.begin(), branches_.end(), agrees) ? first : Tensor();
  }

  int first_argument_;
  std::vector<Tensor> arguments_;
  std::vector<Callee> branches_;
};

class If final : public Branching {
 public:
  If() : Branching(1) {}

 private:
  Status prepare(const Node& node) override {
    TWITE_TRY(expect_element(node.input(0), kTfLiteBool, "the condition"));
    const auto& params = node.params<TfLiteIfParams>();
    return prepare_branches(node, {{params.then_subgraph_index, params.else_subgraph_index}});
  }

  Status eval(const Node& node) override {
    return run_branch(node, *node.input(0).data<uint8_t>() != 0 ? 0 : 1);
  }
};

class Case final : public Branching {
 public:
  Case() : Branching(1) {}

 private:
  Status prepare(const Node& node) override {
    TWITE_TRY(expect_element(node.input(0), kTfLiteInt32, "the branch index"));
    const auto& params = node.params<TfLiteStablehloCaseParams>();
    TWITE_REQUIRE(
        params.num_branches > 0 && params.num_branches <= std::size(params.branch_subgraph_indices),
        "the node has {} branches", params.num_branches);
    return prepare_branches(node, {&params.branch_subgraph_indices[0], params.num_branches});
  }

  Status eval(const Node& node) override {
    const uint32_t last = node.params<TfLiteStablehloCaseParams>().num_branches - 1;
    return run_branch(node, std::min(*node.input(0).data<uint32_t>(), last));
  }
};

class Composite final : public Branching {
 public:
  Composite() : Branching(0) {}

 private:
  Status prepare(const Node& node) override {
    return prepare_branches(node, {{node.params<TfLiteStablehloCompositeParams>().subgraph_index}});
  }

  Status eval(const Node& node) override { return run_branch(node, 0); }
};

// All nodes that name one subgraph share this, so that it runs once for each interpreter.
struct Initialization {
  // A fork cannot wait for a model, which may never end. So a child gets a new mutex, and learns
  // from the subgraph whether that was left running.
  std::recursive_mutex& mutex() {
    const std::lock_guard lock(process_mutex());
    if (std::exchange(forks, fork_count()) != fork_count()) std::construct_at(&turn);
    return turn;
  }

  std::atomic<bool> is_done = false;
  int forks = 0;
  std::recursive_mutex turn;  // A graph built by hand may reach itself, and is then refused.
};

class CallOnce final : public Kernel {
  Status prepare(const Node& node) override {
    const int index = node.params<TfLiteCallOnceParams>().init_subgraph_index;
    initialization_ = &shared_entry<Initialization>(node.context(), index);
    const std::lock_guard lock(initialization_->mutex());
    TWITE_ASSIGN(subgraph_, callable_subgraph(node.context(), index));
    TWITE_REQUIRE(subgraph_->inputs().empty() && subgraph_->outputs().empty(),
                  "subgraph {} must have neither inputs nor outputs", index);
    return {};
  }

  Status eval(const Node& /*node*/) override {
    if (initialization_->is_done) return {};
    const std::lock_guard lock(initialization_->mutex());
    if (initialization_->is_done) return {};
    TWITE_REQUIRE(subgraph_->AllocateTensors() == kTfLiteOk && subgraph_->Invoke() == kTfLiteOk &&
                      subgraph_->ReleaseNonPersistentMemory() == kTfLiteOk,
                  "subgraph {} did not finish", subgraph_->GetSubgraphIndex());
    initialization_->is_done = true;
    return {};
  }

  tflite::Subgraph* subgraph_ = nullptr;
  Initialization* initialization_ = nullptr;
};

constexpr Arity kAnyNumber = {0, Arity::kAny};

}  // namespace

extern const Operator kIf = {.create = make<If>,
                             .inputs = {1, Arity::kAny},
                             .outputs = kAnyNumber,
                             .behaviour = Behaviour::kSelfManaged,
                             .note = "An output is static if both branches give it one shape."};
extern const Operator kStablehloCase = {.create = make<Case>,
                                        .inputs = {1, Arity::kAny},
                                        .outputs = kAnyNumber,
                                        .behaviour = Behaviour::kSelfManaged,
                                        .note = "An index out of range chooses the last branch."};
extern const Operator kStablehloComposite = {.create = make<Composite>,
                                             .inputs = kAnyNumber,
                                             .outputs = kAnyNumber,
                                             .behaviour = Behaviour::kSelfManaged,
                                             .note = "Runs its decomposition."};
extern const Operator kCallOnce = {.create = make<CallOnce>,
                                   .inputs = 0,
                                   .outputs = 0,
                                   .behaviour = Behaviour::kStateful,
                                   .note = "Runs its subgraph once for each interpreter."};

}  // namespace twite::ops
