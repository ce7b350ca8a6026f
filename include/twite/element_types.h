// The types of tensors' elements, for programs that would otherwise keep a list of them.
#pragma once

#include <cstdint>
#include <vector>

#include "tensorflow/lite/c/common.h"

namespace twite {

enum class ElementKind : uint8_t {
  kFloat,      // One of IEEE 754's binary formats.
  kMiniFloat,  // Any other: bfloat16 and the float8 types.
  kSigned,
  kUnsigned,
  kBool,
  kComplex,
  kOther,  // Strings, resources, variants, and no type.
};

struct ElementTypeInfo {
  TfLiteType type;
  const char* name;  // As NumPy spells it where it can: "float32", "float8_e5m2", "string".
  ElementKind kind;
  int bits;  // Zero for kOther. Elements of under 8 bits are packed, the first in the lowest bits.
};

// Every type, from kTfLiteNoType on.
TFL_CAPI_EXPORT std::vector<ElementTypeInfo> element_types();
// A number that names no type gives the entry of kTfLiteNoType.
TFL_CAPI_EXPORT ElementTypeInfo element_type_info(TfLiteType type);

}  // namespace twite
