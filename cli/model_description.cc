#include "model_description.h"

#include <algorithm>

#include "common/error.h"
#include "common/text.h"
#include "formats/format_error.h"

namespace twite::cli {

ModelDescription read_description(const ModelFile& model) {
  const std::vector<PackedFile> packed = list_packed_files(model.get()).value;
  // Newer exporters write the first, and older ones the second.
  for (const std::string name : {"metadata.json", "temp_meta.txt"}) {
    const auto is_it = [&](const PackedFile& file) { return file.name == name; };
    if (std::none_of(packed.begin(), packed.end(), is_it)) continue;
    std::string text;
    try {
      // On Windows the text is in a code page. Escaped as \xNN, its bytes are read as Latin-1.
      text = as_utf8(model.packed_file(name));
      if (auto description = decode_ultralytics(text)) return {name, std::move(description)};
    } catch (const Error& error) {
      return {.file = name, .fault = error.what()};
    } catch (const FormatError& error) {
      // Other tools may use these names too.
      if (!mentions(text, "Ultralytics")) continue;
      return {.file = name, .fault = "the model's " + name + ": " + error.what()};
    }
  }
  return {};
}

}  // namespace twite::cli
