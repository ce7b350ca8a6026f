#include "model/known_fields.h"

namespace twite {

Status check_known_fields(const void* table, const flatbuffers::TypeTable& type, const char* name) {
  if (table == nullptr) return {};
  // A vtable holds its own size, the table's, and then each field's offset, or 0 if it is absent.
  constexpr size_t kHeader = 2;
  const auto* vtable = reinterpret_cast<const flatbuffers::voffset_t*>(
      static_cast<const flatbuffers::Table*>(table)->GetVTable());
  for (size_t slot = kHeader + type.num_elems; slot < vtable[0] / sizeof(*vtable); ++slot) {
    TWITE_SUPPORT_ONLY(vtable[slot] == 0,
                       "its {} table has field {}, which this version of twite does not know", name,
                       slot - kHeader);
  }
  return {};
}

Status check_known_member(int tag, const void* table, const flatbuffers::TypeTable& type,
                          const char* name, const char* const* members) {
  if (tag == 0) return {};
  TWITE_SUPPORT_ONLY(static_cast<size_t>(tag) < type.num_elems,
                     "it has {} of kind {}, which this version of twite does not know", name, tag);
  return check_known_fields(table, *type.type_refs[type.type_codes[tag].sequence_ref](),
                            members[tag]);
}

}  // namespace twite
