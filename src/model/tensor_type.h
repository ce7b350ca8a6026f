#pragma once

// The element types as the C API names them, and sets of those.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "base/element_type.h"
#include "tensorflow/lite/c/c_api_types.h"

namespace twite {

// A number that names no type gives kNoType.
constexpr ElementType element_type_of(TfLiteType type) {
  switch (type) {
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) \
  case kTfLite##Name:                                    \
    return ElementType::k##Name;
#include "base/element_types.inc"
  }
  return ElementType::kNoType;
}

inline const char* type_name(TfLiteType type) { return element_name(element_type_of(type)); }
constexpr int type_bits(TfLiteType type) { return element_bits(element_type_of(type)); }
constexpr size_t type_bytes(TfLiteType type) { return type_bits(type) / 8; }

template <>
struct Spelling<TfLiteType> {
  static const char* of(TfLiteType type) { return type_name(type); }
};

class TypeSet {
 public:
  constexpr TypeSet() = default;
  constexpr TypeSet(std::initializer_list<TfLiteType> types) {
    for (const TfLiteType type : types) members_ |= uint32_t{1} << type;
  }

  constexpr bool empty() const { return members_ == 0; }
  constexpr bool contains(TfLiteType type) const {
    return static_cast<uint32_t>(type) < 32 && (members_ >> type & 1) != 0;
  }
  friend constexpr TypeSet operator|(TypeSet a, TypeSet b) {
    a.members_ |= b.members_;
    return a;
  }

  // The members' names, separated by commas.
  std::string to_string() const;

 private:
  uint32_t members_ = 0;
};

inline constexpr TypeSet kFloat32 = {kTfLiteFloat32};
inline constexpr TypeSet kQuantized8 = {kTfLiteInt8, kTfLiteUInt8};
inline constexpr TypeSet kQuantized = {kTfLiteInt8, kTfLiteUInt8, kTfLiteInt16};
inline constexpr TypeSet kIndexTypes = {kTfLiteInt32, kTfLiteInt64};
inline constexpr TypeSet kIntegerTypes =
    kQuantized | kIndexTypes | TypeSet{kTfLiteUInt16, kTfLiteUInt32, kTfLiteUInt64};
inline constexpr TypeSet kFloatTypes = {kTfLiteFloat16, kTfLiteBFloat16, kTfLiteFloat32,
                                        kTfLiteFloat64};
// Every type whose elements take a fixed, whole number of bytes.
inline constexpr TypeSet kWholeByteTypes = kIntegerTypes | kFloatTypes |
                                           TypeSet{kTfLiteBool, kTfLiteComplex64, kTfLiteComplex128,
                                                   kTfLiteFloat8E4M3FN, kTfLiteFloat8E5M2};

}  // namespace twite
