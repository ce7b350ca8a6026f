#pragma once

#include "base/arrays/window.h"
#include "base/status.h"
#include "tensorflow/lite/c/builtin_op_data.h"

namespace twite::ops {

// Checks the options, and derives the output length and the padding. A VALID window that is longer
// than the input gives an empty output.
Result<Window> make_window(int input, int taps, int stride, int dilation, TfLitePadding padding);

}  // namespace twite::ops
