// Every element type. Whoever includes this list defines:
//
//   TWITE_ELEMENT_TYPE(Name in the C API, NAME in the file's schema, name, Kind, bits)
//
// The last three are described in twite/element_types.h, which serves the list to programs.

// clang-format off
TWITE_ELEMENT_TYPE(NoType, NOTYPE, "no type", Other, 0)
TWITE_ELEMENT_TYPE(Float32, FLOAT32, "float32", Float, 32)
TWITE_ELEMENT_TYPE(Int32, INT32, "int32", Signed, 32)
TWITE_ELEMENT_TYPE(UInt8, UINT8, "uint8", Unsigned, 8)
TWITE_ELEMENT_TYPE(Int64, INT64, "int64", Signed, 64)
TWITE_ELEMENT_TYPE(String, STRING, "string", Other, 0)
TWITE_ELEMENT_TYPE(Bool, BOOL, "bool", Bool, 8)
TWITE_ELEMENT_TYPE(Int16, INT16, "int16", Signed, 16)
TWITE_ELEMENT_TYPE(Complex64, COMPLEX64, "complex64", Complex, 64)
TWITE_ELEMENT_TYPE(Int8, INT8, "int8", Signed, 8)
TWITE_ELEMENT_TYPE(Float16, FLOAT16, "float16", Float, 16)
TWITE_ELEMENT_TYPE(Float64, FLOAT64, "float64", Float, 64)
TWITE_ELEMENT_TYPE(Complex128, COMPLEX128, "complex128", Complex, 128)
TWITE_ELEMENT_TYPE(UInt64, UINT64, "uint64", Unsigned, 64)
TWITE_ELEMENT_TYPE(Resource, RESOURCE, "resource", Other, 0)
TWITE_ELEMENT_TYPE(Variant, VARIANT, "variant", Other, 0)
TWITE_ELEMENT_TYPE(UInt32, UINT32, "uint32", Unsigned, 32)
TWITE_ELEMENT_TYPE(UInt16, UINT16, "uint16", Unsigned, 16)
TWITE_ELEMENT_TYPE(Int4, INT4, "int4", Signed, 4)
TWITE_ELEMENT_TYPE(BFloat16, BFLOAT16, "bfloat16", MiniFloat, 16)
TWITE_ELEMENT_TYPE(Int2, INT2, "int2", Signed, 2)
TWITE_ELEMENT_TYPE(UInt4, UINT4, "uint4", Unsigned, 4)
TWITE_ELEMENT_TYPE(Float8E4M3FN, FLOAT8_E4M3FN, "float8_e4m3fn", MiniFloat, 8)
TWITE_ELEMENT_TYPE(Float8E5M2, FLOAT8_E5M2, "float8_e5m2", MiniFloat, 8)
#undef TWITE_ELEMENT_TYPE
