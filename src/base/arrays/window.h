#pragma once

#include <algorithm>
#include <cstdint>

#include "base/checked.h"

namespace twite {

// How a filter or a pool slides along one axis. Every position that it reaches fits in an int.
struct Window {
  int input = 1;   // The length of the axis before...
  int output = 1;  // ...and after.
  int taps = 1;
  int stride = 1;
  int dilation = 1;
  int padding = 0;  // Before the input. The padding after it is whatever the taps reach.

  // The input position that `tap` reads for output position `at`. It may lie in the padding.
  int source(int at, int tap) const { return at * stride + tap * dilation - padding; }
  // The taps that fall inside the input run from `first_tap` up to, but excluding, `end_tap`.
  int first_tap(int at) const { return taps_before(at, 0); }
  int end_tap(int at) const { return taps_before(at, input); }

  friend bool operator==(const Window&, const Window&) = default;

 private:
  int taps_before(int at, int64_t position) const {
    const int64_t distance = std::max<int64_t>(position - source(at, 0), 0);
    return static_cast<int>(std::min<int64_t>(divide_up(distance, dilation), taps));
  }
};

}  // namespace twite
