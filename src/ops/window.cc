#include "ops/window.h"

#include <limits>

namespace twite::ops {

Result<Window> make_window(int input, int taps, int stride, int dilation, TfLitePadding padding) {
  TWITE_REQUIRE(taps > 0 && stride > 0 && dilation > 0,
                "window size {}, stride {} and dilation {} must all be positive", taps, stride,
                dilation);
  TWITE_REQUIRE(padding == kTfLitePaddingSame || padding == kTfLitePaddingValid,
                "the padding must be SAME or VALID");
  const int64_t span = int64_t{taps - 1} * dilation + 1;
  TWITE_REQUIRE(input + span + stride <= std::numeric_limits<int>::max(),
                "a window of {} with stride {} and dilation {} is too large", taps, stride,
                dilation);
  const int64_t starts = padding == kTfLitePaddingSame ? input : input - span + 1;
  const int64_t output = divide_up(std::max<int64_t>(starts, 0), stride);
  const int64_t overhang = std::max<int64_t>((output - 1) * stride + span - input, 0);
  return Window{.input = input,
                .output = static_cast<int>(output),
                .taps = taps,
                .stride = stride,
                .dilation = dilation,
                .padding = output > 0 ? static_cast<int>(overhang / 2) : 0};
}

}  // namespace twite::ops
