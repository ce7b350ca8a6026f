#include "base/element_type.h"

#include <array>

namespace twite {
namespace {

struct TypeFacts {
  const char* name;
  int bits;
};

// In the order of TfLiteType.
constexpr std::array<TypeFacts, 24> kTypes = {{
    {"no type", 0},  {"float32", 32}, {"int32", 32},        {"uint8", 8},       {"int64", 64},
    {"string", 0},   {"bool", 8},     {"int16", 16},        {"complex64", 64},  {"int8", 8},
    {"float16", 16}, {"float64", 64}, {"complex128", 128},  {"uint64", 64},     {"resource", 0},
    {"variant", 0},  {"uint32", 32},  {"uint16", 16},       {"int4", 4},        {"bfloat16", 16},
    {"int2", 2},     {"uint4", 4},    {"float8_e4m3fn", 8}, {"float8_e5m2", 8},
}};

const TypeFacts& facts(TfLiteType type) {
  return kTypes[static_cast<size_t>(type) < kTypes.size() ? type : kTfLiteNoType];
}

}  // namespace

const char* type_name(TfLiteType type) { return facts(type).name; }

int type_bits(TfLiteType type) { return facts(type).bits; }

std::string TypeSet::to_string() const {
  std::string names;
  for (size_t type = 0; type < kTypes.size(); ++type) {
    if (!contains(static_cast<TfLiteType>(type))) continue;
    if (!names.empty()) names += ", ";
    names += kTypes[type].name;
  }
  return names;
}

}  // namespace twite
