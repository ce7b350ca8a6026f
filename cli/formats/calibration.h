// The file that TFLite's metadata calls TENSOR_AXIS_SCORE_CALIBRATION.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace twite::cli {

// One class's line: "scale,slope,offset", and perhaps the least score that it is meant for.
struct Sigmoid {
  double scale;
  double slope;
  double offset;
  std::optional<float> min_score;
};

// One for each line, and nothing for an empty one. A final line ending is followed by such a line.
std::vector<std::optional<Sigmoid>> decode_calibration(std::string_view file);

}  // namespace twite::cli
