#pragma once

#include <optional>
#include <string>

#include "formats/ultralytics.h"
#include "model_file.h"

namespace twite::cli {

// What a model's exporter has packed behind it in a form of its own, rather than as metadata.
struct ModelDescription {
  std::string file;  // Its name among the packed files. Empty if the model has none.
  std::optional<UltralyticsDescription> ultralytics;
  std::string fault;  // Why it cannot be read.
};

ModelDescription read_description(const ModelFile& model);

}  // namespace twite::cli
