// Walks the metadata by the type tables of its schema. FlatBuffers' own walker is not used, because
// it crashes on a union without its tag, which its verifier accepts.

#include "model/formats/metadata_source.h"
#include "model/formats/parse_metadata.h"

namespace twite {
namespace {

using flatbuffers::ReadScalar;
using flatbuffers::TypeTable;
using Kind = MetadataField::Kind;

// A field's type: a scalar, a string, or the enum, table or union that `details` describes.
struct Type {
  Type(const TypeTable& owner, size_t field)
      : code(owner.type_codes[field]),
        details(code.sequence_ref >= 0 ? owner.type_refs[code.sequence_ref]() : nullptr) {}

  flatbuffers::TypeCode code;
  const TypeTable* details;
};

const uint8_t* follow(const uint8_t* offset) {
  return offset + ReadScalar<flatbuffers::uoffset_t>(offset);
}

MetadataField read_enumerator(const TypeTable& values, uint8_t value) {
  if (value < values.num_elems) return {.kind = Kind::kText, .text = values.names[value]};
  return {.kind = Kind::kInteger, .number = static_cast<double>(value)};
}

MetadataField read_table(const uint8_t* start, const TypeTable& fields, MetadataSource& source);

MetadataField read_bytes(const uint8_t* at, Kind kind, MetadataSource& source) {
  const auto* bytes = reinterpret_cast<const flatbuffers::Vector<char>*>(follow(at));
  if (!source.spend(bytes->size())) return {};
  return {.kind = kind, .text = std::string(bytes->data(), bytes->size())};
}

// The schema has no scalar types but these.
MetadataField read_value(const uint8_t* at, const Type& type, MetadataSource& source) {
  switch (type.code.base_type) {
    case flatbuffers::ET_SEQUENCE:
      return read_table(follow(at), *type.details, source);
    case flatbuffers::ET_STRING:
      return read_bytes(at, Kind::kText, source);
    case flatbuffers::ET_FLOAT:
      return {.kind = Kind::kReal, .number = ReadScalar<float>(at)};
    case flatbuffers::ET_INT:
      return {.kind = Kind::kInteger, .number = static_cast<double>(ReadScalar<int32_t>(at))};
    case flatbuffers::ET_UINT:
      return {.kind = Kind::kInteger, .number = static_cast<double>(ReadScalar<uint32_t>(at))};
    default:
      return read_enumerator(*type.details, *at);
  }
}

// Elements other than bytes are numbers or offsets, and four bytes wide.
MetadataField read_list(const uint8_t* at, const Type& type, MetadataSource& source) {
  if (type.code.base_type == flatbuffers::ET_UCHAR) return read_bytes(at, Kind::kBytes, source);
  const auto* elements = reinterpret_cast<const flatbuffers::Vector<uint32_t>*>(follow(at));
  MetadataField list = {.kind = Kind::kList};
  for (uint32_t i = 0; i < elements->size() && source.spend(sizeof(MetadataField)); ++i) {
    list.children.push_back(read_value(elements->Data() + i * sizeof(uint32_t), type, source));
  }
  return list;
}

MetadataField read_table(const uint8_t* start, const TypeTable& fields, MetadataSource& source) {
  const auto address = [&](size_t field) {
    return reinterpret_cast<const flatbuffers::Table*>(start)->GetAddressOf(
        flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field)));
  };
  MetadataField table;
  for (size_t i = 0; i < fields.num_elems; ++i) {
    if (address(i) == nullptr || !source.spend(sizeof(MetadataField))) continue;
    Type type(fields, i);
    if (type.code.base_type == flatbuffers::ET_SEQUENCE &&
        type.details->st == flatbuffers::ST_UNION) {
      const uint8_t* tag = address(i - 1);
      if (tag == nullptr || *tag == 0 || *tag >= type.details->num_elems) continue;
      type = Type(*type.details, *tag);
    }
    table.children.push_back(type.code.is_repeating ? read_list(address(i), type, source)
                                                    : read_value(address(i), type, source));
    table.children.back().name = fields.names[i];
  }
  return table;
}

}  // namespace

Result<MetadataField> parse_metadata_tree(std::string_view bytes) {
  TWITE_ASSIGN(MetadataSource source, MetadataSource::verify(bytes));
  MetadataField tree = read_table(reinterpret_cast<const uint8_t*>(&source.root()),
                                  *metadata_format::ModelMetadataTypeTable(), source);
  TWITE_TRY(source.status());
  return tree;
}

}  // namespace twite
