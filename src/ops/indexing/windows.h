#pragma once

#include "base/arrays/strided_copy.h"
#include "ops/tensor.h"

namespace twite::ops {

// StableHLO's gather and scatter both move windows between an operand and a "stack" of windows,
// which is the result of one and the updates of the other. These options say how.
struct WindowAxes {
  Shape in_stack;   // The stack's axes that run within a window. The others count windows.
  Shape collapsed;  // The operand's axes along which a window has size 1, and which a stack omits.
  Shape started;    // The operand's axis for each component of a start index.
  int64_t of_vector;  // The axis of the indices that runs over those components.
};

// Where each window lies in the operand and in the stack.
class Windows {
 public:
  // `sizes` is a valid shape: that of a window along the operand's axes.
  static Result<Windows> plan(const WindowAxes& axes, const Shape& sizes, Tensor indices);

  const Shape& stack_shape() const { return stack_shape_; }
  // The first window of the stack, with the operand's axes.
  const View& first_in_stack() const { return first_in_stack_; }

  // Calls `function(start, offset)` with each window's unchecked position in the operand, and its
  // offset in the stack. The stack must not be empty.
  template <class Function>
  void for_each(Tensor indices, Function function) const {
    Shape start = Shape::filled(first_in_stack_.extents.rank(), 0);
    Shape window = Shape::filled(counts_.rank(), 0);
    do {
      const int64_t vector = offset_of(window, index_strides_);
      for (int i = 0; i < started_.rank(); ++i) {
        start[static_cast<int>(started_[i])] = indices.index_at(vector + i * component_stride_);
      }
      function(start, offset_of(window, stack_strides_));
    } while (advance(window, counts_));
  }

 private:
  Status plan_indices(const WindowAxes& axes, int operand_rank, Tensor indices);
  Status plan_stack(const WindowAxes& axes, const Shape& sizes);

  Shape stack_shape_;
  View first_in_stack_;
  Shape started_;
  int64_t component_stride_ = 0;
  // For each axis that counts windows.
  Shape counts_;
  Shape index_strides_;
  Shape stack_strides_;
};

// The sizes of a window along the operand's axes, as a stack of `shape` implies them.
Result<Shape> window_sizes_in_stack(const WindowAxes& axes, const Shape& shape, int operand_rank);

}  // namespace twite::ops
