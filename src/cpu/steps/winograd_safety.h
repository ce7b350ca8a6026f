#pragma once

// Where Winograd's method may stand in for direct sums.
//
// The method mixes all the pixels of a tile into each of its outputs, and relies on cancellation to
// take the foreign ones out again. In integers that is exact. In floats it leaves an error of about
// 2^-20 of the tile's largest value, which a trained network never notices, but others do:
//
// - A filter of ones counts the neighbours in a mask. 3 becomes 2.9999998, and FLOOR gives 2.
// - A window holds only zeros, and its neighbour does not. 0 becomes 1e-7, and `> 0` is true.
// - One pixel is NaN. Then 16 outputs are, where 9 should be.
//
// So three things decide. The graph: a convolution that feeds a threshold sums directly
// (ir::Conv::is_thresholded). The weights: so does a filter that was designed rather than trained.
// The data: as it runs, the output transform doubts each tile that has a sum which is not finite,
// or so small beside the others that it could be mere error. That tile is summed again directly.

#include "ir/primitives.h"

namespace twite::cpu {

// For a 3x3 filter of floats.
bool is_designed(const ir::Filter& filter, const std::byte* weights);

}  // namespace twite::cpu
