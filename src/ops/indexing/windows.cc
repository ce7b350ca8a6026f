#include "ops/indexing/windows.h"

#include "ops/layout/checks.h"

namespace twite::ops {
namespace {

// For each axis of the operand, the axis of the stack that a window runs along, or -1.
Result<Shape> stack_axes_of_operand(const WindowAxes& axes, int operand_rank, int stack_rank) {
  TWITE_ASSIGN(const Shape collapsed,
               distinct_axes(axes.collapsed, operand_rank, "the list of collapsed axes"));
  TWITE_ASSIGN(const Shape in_stack,
               distinct_axes(axes.in_stack, stack_rank, "the list of window axes"));
  TWITE_REQUIRE(in_stack.rank() + collapsed.rank() == operand_rank,
                "window axes {} and collapsed axes {} do not add up to the operand's rank of {}",
                in_stack, collapsed, operand_rank);
  Shape result = Shape::filled(operand_rank, 0);
  for (const int64_t axis : collapsed) result[static_cast<int>(axis)] = -1;
  for (int axis = 0, next = 0; axis < operand_rank; ++axis) {
    if (result[axis] == 0) result[axis] = in_stack[next++];
  }
  return result;
}

}  // namespace

Result<Shape> window_sizes_in_stack(const WindowAxes& axes, const Shape& shape, int operand_rank) {
  TWITE_ASSIGN(const Shape stack_axes, stack_axes_of_operand(axes, operand_rank, shape.rank()));
  Shape sizes;
  for (const int64_t axis : stack_axes)
    sizes.push_back(axis < 0 ? 1 : shape[static_cast<int>(axis)]);
  return sizes;
}

Status Windows::plan_indices(const WindowAxes& axes, int operand_rank, Tensor indices) {
  TWITE_TRY(indices.expect_type(kIndexTypes, "the tensor of indices"));
  TWITE_ASSIGN(started_, distinct_axes(axes.started, operand_rank, "the list of started axes"));
  TWITE_REQUIRE(axes.of_vector >= 0 && axes.of_vector <= indices.rank(),
                "index_vector_dim {} is out of range for rank {}", axes.of_vector, indices.rank());
  const auto of_vector = static_cast<int>(axes.of_vector);
  counts_ = indices.shape();
  if (of_vector == counts_.rank()) counts_.push_back(1);
  TWITE_REQUIRE(counts_[of_vector] == started_.rank(),
                "a start index has {} components, but there are {} started axes",
                counts_[of_vector], started_.rank());
  index_strides_ = counts_.strides();
  component_stride_ = index_strides_[of_vector];
  counts_.erase(of_vector);
  index_strides_.erase(of_vector);
  return {};
}

Status Windows::plan_stack(const WindowAxes& axes, const Shape& sizes) {
  const int rank = counts_.rank() + axes.in_stack.rank();
  TWITE_ASSIGN(const Shape stack_axes, stack_axes_of_operand(axes, sizes.rank(), rank));
  constexpr int64_t kCountsWindows = -1;
  Shape window = Shape::filled(rank, kCountsWindows);
  for (int axis = 0; axis < sizes.rank(); ++axis) {
    TWITE_REQUIRE(stack_axes[axis] >= 0 || sizes[axis] == 1,
                  "axis {} is collapsed, but the window has shape {}", axis, sizes);
    if (stack_axes[axis] >= 0) window[static_cast<int>(stack_axes[axis])] = sizes[axis];
  }
  for (int axis = 0, next = 0; axis < rank; ++axis) {
    stack_shape_.push_back(window[axis] == kCountsWindows ? counts_[next++] : window[axis]);
  }
  TWITE_TRY(stack_shape_.validate());

  const Shape strides = stack_shape_.strides();
  for (int axis = 0; axis < rank; ++axis) {
    if (window[axis] == kCountsWindows) stack_strides_.push_back(strides[axis]);
  }
  first_in_stack_.extents = sizes;
  for (const int64_t axis : stack_axes) {
    first_in_stack_.strides.push_back(axis < 0 ? 0 : strides[static_cast<int>(axis)]);
  }
  return {};
}

Result<Windows> Windows::plan(const WindowAxes& axes, const Shape& sizes, Tensor indices) {
  Windows windows;
  TWITE_TRY(windows.plan_indices(axes, sizes.rank(), indices));
  TWITE_TRY(windows.plan_stack(axes, sizes));
  return windows;
}

}  // namespace twite::ops
