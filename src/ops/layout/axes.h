#pragma once

#include "base/shape.h"

namespace twite::ops {

// The listed axes counted from the front, after checking that none is out of range or named twice.
Result<Shape> distinct_axes(const Shape& listed, int rank, const char* role);

}  // namespace twite::ops
