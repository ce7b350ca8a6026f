#include "model/tensor_type.h"

namespace twite {

std::string TypeSet::to_string() const {
  std::string names;
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) \
  if (contains(kTfLite##Name)) names.append(names.empty() ? "" : ", ").append(name);
#include "base/element_types.inc"
  return names;
}

}  // namespace twite
