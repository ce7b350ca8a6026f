#pragma once

// The prepared state of the pools and resizes, for the lowerings.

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

// Where an output row or column comes from: value[low] + (value[high] - value[low]) * fraction.
// Both indices lie in the input. For the nearest neighbour they are equal and the fraction is zero.
struct Sample {
  int low = 0;
  int high = 0;
  float fraction = 0;
};

// How a resize maps one axis.
struct Sampling {
  int input = 1;
  int output = 1;
  bool nearest = false;
  bool align_corners = false;
  bool half_pixel_centers = false;

  Sample at(int position) const;
};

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
