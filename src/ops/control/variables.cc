// Resource variables. They belong to the interpreter, and keep their values between invocations.

#include <string>
#include <utility>

#include "base/platform/fork.h"
#include "ops/control/registry.h"
#include "ops/control/value.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

class VariableNames {
 public:
  int32_t id_of(const TfLiteVarHandleParams& params) {
    const auto text = [](const char* name) { return std::string(name ? name : ""); };
    const std::lock_guard lock(mutex_);
    const auto next = static_cast<int32_t>(ids_.size());
    return ids_.try_emplace({text(params.container), text(params.shared_name)}, next).first->second;
  }

 private:
  ForkSafeMutex mutex_;
  std::map<std::pair<std::string, std::string>, int32_t> ids_;
};

class VarHandle final : public Kernel {
  Status prepare(const Node& node) override {
    id_ = interpreter_state<VariableNames>(node.context())
              .id_of(node.params<TfLiteVarHandleParams>());
    return declare_handle(node, {});
  }

  Status eval(const Node& node) override {
    *node.output().data<int32_t>() = id_;
    return {};
  }

  int32_t id_ = 0;
};

class ReadVariable final : public Kernel {
  Status prepare(const Node& node) override {
    TWITE_TRY(check_handle(node.input(0)));
    TWITE_REQUIRE(node.output().type() != kTfLiteResource, "a variable cannot hold a handle");
    return {};
  }

  Status eval(const Node& node) override {
    TWITE_ASSIGN(Value* const variable, variable_.find(node));
    TWITE_REQUIRE(variable->get(), "the variable is read before it has been assigned");
    return copy_to_output(variable->get(), node, 0);
  }

  Resource<Value> variable_;
};

class AssignVariable final : public Kernel {
  Status prepare(const Node& node) override { return check_handle(node.input(0)); }

  Status eval(const Node& node) override {
    TWITE_ASSIGN(Value* const variable, variable_.find(node));
    return variable->assign(node.input(1));
  }

  Resource<Value> variable_;
};

}  // namespace

extern const Operator kVarHandle = {
    .create = make<VarHandle>,
    .inputs = 0,
    .note = "Equal `container` and `shared_name` mean one variable, in every subgraph."};
extern const Operator kReadVariable = {
    .create = make<ReadVariable>,
    .behaviour = Behaviour::kReadsState,
    .note = "The output is dynamic if the file declares it a scalar or leaves a dimension open."};
extern const Operator kAssignVariable = {.create = make<AssignVariable>,
                                         .inputs = 2,
                                         .outputs = 0,
                                         .behaviour = Behaviour::kStateful,
                                         .note = "A value may differ in shape from the last."};

}  // namespace twite::ops
