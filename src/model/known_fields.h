// A reader of FlatBuffers passes over the fields that were added after its schema. Where those
// describe a tensor or an operator, that would give wrong answers, so they are refused.
#pragma once

#include "base/status.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace twite {

// Fails if the verified `table` has a field beyond those of `type`. A null table passes.
Status check_known_fields(const void* table, const flatbuffers::TypeTable& type, const char* name);

template <class Table>
Status check_known_fields(const Table* table, const char* name) {
  return check_known_fields(table, *Table::MiniReflectTypeTable(), name);
}

// The same for the value of a union, which also fails if its `tag` is beyond the known members.
// `members` are their names, by tag.
Status check_known_member(int tag, const void* table, const flatbuffers::TypeTable& type,
                          const char* name, const char* const* members);

}  // namespace twite
