#pragma once

#include "base/arrays/strided_copy.h"
#include "ops/tensor.h"

namespace twite::ops {

// How many positions lie before and after an array along each of its axes.
struct Margins {
  Shape before;
  Shape after;

  // The shape of `inner` with the margins around it.
  Shape around(const Shape& inner) const;
  // Where `inner` lies within that shape, which must be valid.
  View interior(const Shape& inner) const;
};

// Reads a tensor of shape [axes, 2], whose entries must be non-negative ints.
Result<Margins> read_margins(Tensor pairs, int axes, const char* role);

}  // namespace twite::ops
