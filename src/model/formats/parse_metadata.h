#pragma once

#include <string_view>

#include "base/status.h"
#include "twite/metadata.h"

namespace twite {

// Verifies and reads the bytes of a TFLITE_METADATA entry, at any alignment. The result has as many
// inputs and outputs as the entry lists.
Result<Metadata> parse_metadata(std::string_view bytes);
Result<MetadataField> parse_metadata_tree(std::string_view bytes);

}  // namespace twite
