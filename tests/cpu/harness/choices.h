#pragma once

// Random options for the layers of a Network.

#include <algorithm>

#include "cpu/harness/network.h"

namespace twite::testing {

inline Activation random_activation(Random& random) {
  return random.one_in(2) ? Activation::kNone : static_cast<Activation>(random.between(1, 3));
}

// Mostly small, and often just beside a multiple of a vector or a panel.
inline int random_channels(Random& random, int most) {
  const int near_multiple = 16 * random.between(1, std::max(most / 16, 1)) + random.between(-1, 1);
  return random.pick({random.length(std::min(most, 9)), random.length(most), near_multiple});
}

inline Ints random_image(Random& random, int longest, int channels) {
  return {random.pick({1, 1, 1, 2, 3}), random.length(longest), random.length(longest), channels};
}

// A window that leaves at least one pixel of `image`. Its axes are often alike.
inline Window random_window(Random& random, const Ints& image, int most_taps, int most_dilation) {
  const auto slide = [&] {
    return Slide{random.between(1, most_taps), random.pick({1, 1, 1, 2, 2, 3}),
                 random.one_in(3) ? random.between(1, most_dilation) : 1};
  };
  Window window{slide(), slide(), random.one_in(2)};
  if (random.one_in(2)) window.rows = window.columns;
  const Ints shape = slid_shape(image, window, 1);
  window.pads |= shape[1] < 1 || shape[2] < 1;
  return window;
}

}  // namespace twite::testing
