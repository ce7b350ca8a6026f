#pragma once

// The operators that rewrites of a region look for or add.

#include "ops/operator.h"

namespace twite::ops {

extern const Operator kAdd, kCast, kConcatenation, kDequantize, kExpandDims, kFullyConnected,
    kGather, kGatherNd, kReplaceRow, kReshape, kSlice, kStablehloComposite, kWhile;

}  // namespace twite::ops
