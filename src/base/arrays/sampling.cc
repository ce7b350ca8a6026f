#include "base/arrays/sampling.h"

#include <algorithm>
#include <cmath>

namespace twite {

Sample Sampling::at(int position) const {
  const int ends = align_corners && output > 1 ? 1 : 0;
  const float scale = static_cast<float>(input - ends) / static_cast<float>(output - ends);
  const float offset = half_pixel_centers ? 0.5F : 0;
  const float centre = (static_cast<float>(position) + offset) * scale;
  const auto inside = [&](double index) {
    return static_cast<int>(std::clamp<double>(index, 0, input - 1));
  };
  if (nearest) {
    const int index = inside(align_corners ? std::round(centre) : std::floor(centre));
    return {index, index, 0};
  }
  const float source = centre - offset;
  const int low = inside(std::floor(source));
  const int high = inside(std::ceil(source));
  return {low, high, low == high ? 0 : source - static_cast<float>(low)};
}

}  // namespace twite
