#include "base/element_type.h"

namespace twite {

const char* element_name(ElementType type) {
  switch (type) {
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) \
  case ElementType::k##Name:                             \
    return name;
#include "base/element_types.inc"
  }
  return "";
}

}  // namespace twite
