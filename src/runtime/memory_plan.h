#pragma once

#include <climits>
#include <vector>

#include "base/arrays/arena_layout.h"
#include "base/status.h"
#include "runtime/heap.h"

namespace twite {

struct Graph;

// Gives the arena tensors of one subgraph their memory, a stage of the plan at a time.
//
// A later stage is placed during Invoke, while earlier tensors are alive. Growing one arena would
// move those, so each stage takes a whole block: one whose tensors are all dead, or else a new
// one. The graph's inputs have a block of their own. A static graph thus has two.
//
// It touches only tensors that the plan's nodes name, never those inside a delegate's group.
class MemoryPlan {
 public:
  // The last use of what is never given up: inputs, outputs and preserved tensors.
  static constexpr int kForever = INT_MAX;

  explicit MemoryPlan(Graph& graph) : graph_(graph) {}

  // Takes back all arena memory, and finds the lifetimes of the tensors under the current plan.
  void restart();
  // Places what the nodes at the positions from `first` up to `end` write. They are prepared, and
  // `first` is where the last call ended.
  Status place(int first, int end);
  // Takes back what was placed for the nodes from `position` on.
  void rewind(int position);
  // Frees the memory of all stages, and with `release_inputs` that of the inputs too.
  void release_activations();
  void release_inputs();

  // Positions in the plan. The producer of a tensor that no node writes is -1.
  int producer(int tensor) const { return tensor < lives_.size() ? lives_[tensor].first : -1; }
  int last_use(int tensor) const { return tensor < lives_.size() ? lives_[tensor].last : -1; }

 private:
  static constexpr int kUnplaced = -1;
  static constexpr int kPlaced = -2;
  static constexpr int kIdle = -1;

  struct Life {
    int first = -1;
    int last = -1;
    int buffer = kUnplaced;  // While its stage is being placed, its index in the batch.
  };
  // The tensors of one stage, and the buffers that they share.
  struct Batch {
    std::vector<int> tensors;
    std::vector<ArenaBuffer> buffers;
  };
  struct PlacedStage {
    int first;
    std::vector<int> tensors;
    int block;
    int block_was_busy_until;
  };
  struct SharedBlock {
    Block memory;
    int busy_until = kIdle;
  };

  Status place_inputs();
  Status collect(int position, Batch& batch);
  void add(int tensor, int position, Batch& batch);
  void share_input(int position, Batch& batch);
  Status place_batch(int first, const Batch& batch);
  int choose_block(int first, size_t bytes);
  Status bind(const Batch& batch, const ArenaLayout& layout, Block& block);
  void unbind(const std::vector<int>& tensors);

  Graph& graph_;
  std::vector<Life> lives_;
  std::vector<int> placed_inputs_;
  bool inputs_are_placed_ = false;
  Block input_block_;
  std::vector<PlacedStage> stages_;
  std::vector<SharedBlock> blocks_;
};

}  // namespace twite
