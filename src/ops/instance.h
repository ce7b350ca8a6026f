#pragma once

#include <cstdint>
#include <memory>

#include "ops/operator.h"

namespace twite::ops {

// When a node's outputs get their shapes and values.
enum class Timing : uint8_t {
  kStatic,   // Shapes while preparing, values on each invocation.
  kFolded,   // Both while preparing.
  kDynamic,  // Both on each invocation.
};

// Makes an output of this kind, unless its memory is the application's or a delegate's.
void set_allocation(Tensor tensor, TfLiteAllocationType allocation);

// An operator at one node. It does what all kernels have in common: the declared checks, constant
// folding, and putting off the shape rule until the values that it reads exist.
class Instance {
 public:
  explicit Instance(const Operator& op) : op_(op) {}

  const Operator& op() const { return op_; }
  // Once it is prepared. A kernel takes kilobytes, and most nodes go to a delegate without needing
  // one.
  const Kernel& kernel() const { return *kernel_; }
  Timing timing() const { return timing_; }

  // Settles the timing and marks the outputs constant or dynamic to match. It needs no shapes, so a
  // delegate can call it along the plan to learn which nodes are static.
  Status classify(const Node& node);
  Status prepare(const Node& node);
  Status invoke(const Node& node);

  // For a caller that keeps track of timing and memory itself.
  Status check_arity(const Node& node) const;
  // Whether the outputs would be dynamic even with constant inputs.
  bool sizes_outputs_as_it_runs(const Node& node) const;
  // The checks of the inputs, and the shape rule.
  Status infer(const Node& node);
  Status evaluate(const Node& node) { return has_work_ ? kernel_->eval(node) : Status(); }
  // Frees the kernel and its state, until the node is prepared again.
  void release() { kernel_.reset(); }

 private:
  Status check_inputs(const Node& node) const;
  bool shapes_depend_on_data(const Node& node) const;
  Timing choose_timing(const Node& node) const;
  Status prepare_kernel(const Node& node);

  const Operator& op_;
  std::unique_ptr<Kernel> kernel_;
  Timing timing_ = Timing::kStatic;
  bool prepares_late_ = false;
  bool has_work_ = true;
};

}  // namespace twite::ops
