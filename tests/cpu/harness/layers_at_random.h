#pragma once

#include "cpu/harness/network.h"

namespace twite::testing {

// Each grows a network from the image `x` by `count` random layers or blocks of layers. The values
// stay of order one, and no float passes through a step function, so that errors stay small.

// Any graph: tensors have several readers or are outputs, and layers of every kind mix.
void grow_tangle(Network& network, const Tensor& x, int count);

// A sequence of layers that work row by row, with short cuts, and fit an image of any size.
Tensor grow_stack(Network& network, Tensor x, int count);

// (x - mean) / deviation along the channels.
Tensor layer_norm(Network& network, const Tensor& x);

}  // namespace twite::testing
