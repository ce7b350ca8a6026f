#pragma once

// The prepared state of the pools and resizes, for the lowerings.

#include "base/arrays/sampling.h"
#include "ops/operator.h"
#include "ops/window.h"

namespace twite::ops {

// The kernel of AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D. Every window holds part of the input.
class PoolKernel : public Kernel {
 public:
  const Window& rows() const { return rows_; }
  const Window& columns() const { return columns_; }

 protected:
  Window rows_;
  Window columns_;
};

// What a node makes of its first input, an image, at the size in its second.
Result<Shape> resized_shape(const Node& node);

// The kernel of RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR.
class ResizeKernel : public Kernel {
 public:
  const Sampling& rows() const { return rows_; }
  const Sampling& columns() const { return columns_; }

 protected:
  Sampling rows_;
  Sampling columns_;
};

}  // namespace twite::ops
