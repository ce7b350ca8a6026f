#include <array>

#include "ops/control/callee.h"
#include "ops/control/value.h"
#include "ops/layout/checks.h"
#include "ops/operator.h"
#include "runtime/services.h"

namespace twite::ops {
namespace {

class While final : public Kernel {
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteWhileParams>();
    const int count = node.input_count();
    TWITE_REQUIRE(node.output_count() == count, "the node has {} inputs, but {} outputs", count,
                  node.output_count());
    collect_inputs(node, 0, state_);
    next_state_ = state_;
    for (std::vector<Value>& bank : banks_) {
      if (bank.size() != count) bank = std::vector<Value>(count);
    }
    TWITE_TRY(condition_.prepare(node, params.cond_subgraph_index, state_, 1));
    TWITE_TRY(body_.prepare(node, params.body_subgraph_index, state_, count));

    // One shape that changes may change any other in a later iteration.
    bool keeps_shapes = true;
    for (int i = 0; i < count; ++i) {
      const Tensor result = body_.fixed_result(i, state_);
      keeps_shapes = keeps_shapes && result && same_shape(result, state_[i]);
    }
    for (int i = 0; i < count; ++i) {
      TWITE_TRY(declare_output(node, i, keeps_shapes || body_.forwards(i) ? state_[i] : Tensor()));
    }
    return {};
  }

  Status eval(const Node& node) override {
    collect_inputs(node, 0, state_);
    for (size_t iteration = 0;; ++iteration) {
      // Subgraphs without nodes would never notice.
      TWITE_REQUIRE_OR(!is_cancelled(node.context()),
                       cancelled("cancelled after {} iterations", iteration));
      const auto call = iteration == 0 ? &Callee::call : &Callee::call_again;
      TWITE_TRY((condition_.*call)(state_));
      const Tensor goes_on = condition_.result(0, state_);
      TWITE_TRY(expect_element(goes_on, kTfLiteBool, "the condition"));
      TWITE_REQUIRE(goes_on.bytes() && goes_on.raw().bytes > 0, "the condition has no value");
      if (*goes_on.data<uint8_t>() == 0) break;
      TWITE_TRY((body_.*call)(state_));
      TWITE_TRY(take_results(banks_[iteration % 2]));
    }
    for (int i = 0; i < node.output_count(); ++i) TWITE_TRY(copy_to_output(state_[i], node, i));
    return {};
  }

  // What the body forwards stays in the node's input. The rest moves to the bank that the old state
  // is not in, since a result may be an argument from another position.
  Status take_results(std::vector<Value>& bank) {
    for (int i = 0; i < state_.size(); ++i) {
      if (!body_.forwards(i)) TWITE_TRY(bank[i].assign(body_.result(i, state_)));
      next_state_[i] = body_.forwards(i) ? state_[i] : bank[i].get();
    }
    state_.swap(next_state_);
    return {};
  }

  Callee condition_;
  Callee body_;
  std::vector<Tensor> state_;
  std::vector<Tensor> next_state_;
  std::array<std::vector<Value>, 2> banks_;
};

}  // namespace

extern const Operator kWhile = {
    .create = make<While>,
    .inputs = {0, Arity::kAny},
    .outputs = {0, Arity::kAny},
    .behaviour = Behaviour::kSelfManaged,
    .note = "Shapes may change between iterations; the outputs are static if none can."};

}  // namespace twite::ops
