#pragma once

#include "feed/input.h"
#include "feed/job.h"
#include "formats/npy.h"

namespace twite::cli {

// The array with the input's type, and a batch dimension if it lacks one. Floats are converted or
// quantized. Throws if it has another shape or type, or if quantizing would ruin it.
Input array_to_input(NpyArray file, const InputSpec& input, const PixelScaling& scaling);

}  // namespace twite::cli
