// The description that Ultralytics' exporter packs behind a model.
#pragma once

#include <optional>
#include <string_view>

#include "formats/labels.h"

namespace twite::cli {

struct UltralyticsDescription {
  // Models of every task take pixels from 0 to 1, which the description leaves unsaid.
  static constexpr float kPixelDivisor = 255;

  Labels names;
};

// From a JSON object, or a dict as Python prints it. Nothing for one that has other fields than
// Ultralytics' own. Throws if the text is neither.
std::optional<UltralyticsDescription> decode_ultralytics(std::string_view text);

}  // namespace twite::cli
