#pragma once

namespace twite {

// Where an output row or column comes from: value[low] + (value[high] - value[low]) * fraction.
// Both indices lie in the input. For the nearest neighbour they are equal and the fraction is zero.
struct Sample {
  int low = 0;
  int high = 0;
  float fraction = 0;
};

// How a resize maps one axis.
struct Sampling {
  int input = 1;
  int output = 1;
  bool nearest = false;
  bool align_corners = false;
  bool half_pixel_centers = false;

  Sample at(int position) const;
};

}  // namespace twite
