#include "formats/calibration.h"

#include <cmath>
#include <cstdlib>
#include <sstream>
#include <string>

#include "formats/format_error.h"
#include "formats/text_lines.h"

namespace twite::cli {
namespace {

std::optional<Sigmoid> parse_sigmoid(const std::string& line) {
  std::vector<float> numbers;
  std::istringstream fields(line);
  for (std::string field; std::getline(fields, field, ',');) {
    char* end = nullptr;
    numbers.push_back(std::strtof(field.c_str(), &end));
    if (end == field.c_str() || !trim(end).empty() || std::isnan(numbers.back())) return {};
  }
  if (numbers.size() < 3 || numbers.size() > 4 || numbers[0] < 0) return {};
  Sigmoid sigmoid = {numbers[0], numbers[1], numbers[2]};
  if (numbers.size() == 4) sigmoid.min_score = numbers[3];
  return sigmoid;
}

}  // namespace

std::vector<std::optional<Sigmoid>> decode_calibration(std::string_view file) {
  std::vector<std::optional<Sigmoid>> sigmoids;
  for (const std::string& line : text_lines(file)) {
    sigmoids.push_back(parse_sigmoid(line));
    if (!sigmoids.back() && !line.empty()) {
      throw FormatError("line " + std::to_string(sigmoids.size()) +
                        " is not a positive scale, a slope, an offset and perhaps a least score");
    }
  }
  return sigmoids;
}

}  // namespace twite::cli
