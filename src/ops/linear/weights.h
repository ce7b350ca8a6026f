#pragma once

// The values of weight tensors, whichever way the file stores them.

#include <cstddef>
#include <cstdint>

#include "ops/linear/scratch.h"
#include "ops/tensor.h"

namespace twite::ops {

// The type of the elements that `dense_weights` gives: int8 or uint8 for the packed types.
TfLiteType unpacked_type(TfLiteType type);

// The elements of `weights` in row-major order, each in whole bytes. They lie in the tensor itself
// if it holds them so, and otherwise in `storage`. Sparse weights must not be of a packed type.
const std::byte* dense_weights(Tensor weights, Scratch& storage);

// Writes every element of the sparse tensor `sparse`, whose type takes whole bytes.
void densify(Tensor sparse, std::byte* dense);

}  // namespace twite::ops
