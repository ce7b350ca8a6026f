#pragma once

#include <cstdint>

#include "base/format.h"

namespace twite {

enum class ElementType : uint8_t {
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) k##Name,
#include "base/element_types.inc"
};

const char* element_name(ElementType type);

// Zero for strings, resources and variants.
constexpr int element_bits(ElementType type) {
  switch (type) {  // NOLINTBEGIN(bugprone-branch-clone)
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) \
  case ElementType::k##Name:                             \
    return bits;
#include "base/element_types.inc"
  }  // NOLINTEND(bugprone-branch-clone)
  return 0;
}

// Zero also for the types that pack several elements into a byte.
constexpr int element_size(ElementType type) { return element_bits(type) / 8; }

constexpr bool is_8_bit_integer(ElementType type) {
  return type == ElementType::kInt8 || type == ElementType::kUInt8;
}

template <>
struct Spelling<ElementType> {
  static const char* of(ElementType type) { return element_name(type); }
};

}  // namespace twite
