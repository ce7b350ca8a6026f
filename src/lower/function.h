#pragma once

// A region that can be called, with inputs of any shape. Its work falls into three phases:
//
//   Once for the model   Constants are folded, and the back end packs the weights.
//   Once for a shape     Shape rules run, the nodes are lowered, and the back end fuses, places and
//                        schedules them. The result is a Plan. Nothing here reads a weight.
//   Each run             The plan's executable is given the addresses of inputs and outputs.
//
// A sentence model that is fed 12, 30 and again 12 words thus packs once and plans twice, and the
// third call only looks its plan up.

#include <map>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "lower/graph_builder.h"

namespace twite::lower {

class Function {
 public:
  // The plans that a function keeps. One takes 1 to 2 KB for each node, so a model of a hundred
  // nodes keeps a hundred lengths of a sentence, and a loop's small body all of its steps.
  static constexpr int kMaxPlans = 512;
  static constexpr int64_t kMaxPlanBytes = 16 << 20;

  struct Output {
    TfLiteType type;
    TensorState state;
    // Whether it may be bound to the memory of the input at the same position.
    bool may_overwrite_input = false;
  };

  // The region is static, and its phases are settled.
  Function(Region region, std::unique_ptr<ir::Backend> backend);
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  const Region& region() const { return region_; }

  // Finds or makes the plan for these inputs, and takes the memory that it needs.
  Status prepare(std::span<const Argument> arguments);

  // These follow a `prepare` that has succeeded.
  const Output& output(int position) const { return current_->outputs[position]; }
  // Of an output that is known before the run.
  Result<ir::Bytes> contents_of(int position);
  // `bindings` has the inputs, and then the outputs. One that is known before the run may be left
  // without data. If it `is_watched`, each pass can be profiled and cancelled through `subgraph`.
  Status run(std::span<const ir::Binding> bindings, TfLiteContext* subgraph, bool is_watched);

 private:
  // The inputs' shapes, and the contents of those in the phase kShape.
  using Key = std::vector<int>;
  struct Plan {
    std::unique_ptr<ir::Executable> executable;
    std::vector<std::shared_ptr<PlainCall>> plain_calls;
    std::vector<Output> outputs;
    int64_t bytes = 0;
  };

  void write_key(std::span<const Argument> arguments);
  Result<Plan> make_plan(std::span<const Argument> arguments);
  Status select_plan(std::span<const Argument> arguments);
  void make_room_for(const Plan& plan);

  Region region_;
  Evaluator evaluator_;
  FilterMemory filters_;
  std::unique_ptr<ir::Backend> backend_;
  std::vector<int> read_inputs_;    // Positions.
  std::vector<int> known_outputs_;  // Positions.
  Key key_;
  std::map<Key, Plan> plans_;
  const Plan* current_ = nullptr;
  std::minstd_rand evictions_;
};

}  // namespace twite::lower
