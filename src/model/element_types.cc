// The public queries about element types, made from their list.
#include "twite/element_types.h"

#include <algorithm>

namespace twite {
namespace {

constexpr ElementTypeInfo kElementTypes[] = {
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) \
  {kTfLite##Name, name, ElementKind::k##Kind, bits},
#include "base/element_types.inc"
};
static_assert(kElementTypes[0].type == kTfLiteNoType);

}  // namespace

std::vector<ElementTypeInfo> element_types() {
  return {std::begin(kElementTypes), std::end(kElementTypes)};
}

ElementTypeInfo element_type_info(TfLiteType type) {
  const auto* found = std::ranges::find(kElementTypes, type, &ElementTypeInfo::type);
  return found != std::end(kElementTypes) ? *found : kElementTypes[0];
}

}  // namespace twite

const char* TfLiteTypeGetName(TfLiteType type) {
  switch (type) {
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) \
  case kTfLite##Name:                                    \
    return #NAME;
#include "base/element_types.inc"  // NOLINT(readability-duplicate-include)
  }
  return "Unknown type";
}
