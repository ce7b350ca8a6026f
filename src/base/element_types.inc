// Every element type. Whoever includes this list defines:
//
//   TWITE_ELEMENT_TYPE(Name, its name as NumPy spells it where it can, bits)
//
// The bits are zero for what has no fixed size. The C API's enumerator has the same Name.

// clang-format off
TWITE_ELEMENT_TYPE(NoType, "no type", 0)
TWITE_ELEMENT_TYPE(Float32, "float32", 32)
TWITE_ELEMENT_TYPE(Int32, "int32", 32)
TWITE_ELEMENT_TYPE(UInt8, "uint8", 8)
TWITE_ELEMENT_TYPE(Int64, "int64", 64)
TWITE_ELEMENT_TYPE(String, "string", 0)
TWITE_ELEMENT_TYPE(Bool, "bool", 8)
TWITE_ELEMENT_TYPE(Int16, "int16", 16)
TWITE_ELEMENT_TYPE(Complex64, "complex64", 64)
TWITE_ELEMENT_TYPE(Int8, "int8", 8)
TWITE_ELEMENT_TYPE(Float16, "float16", 16)
TWITE_ELEMENT_TYPE(Float64, "float64", 64)
TWITE_ELEMENT_TYPE(Complex128, "complex128", 128)
TWITE_ELEMENT_TYPE(UInt64, "uint64", 64)
TWITE_ELEMENT_TYPE(Resource, "resource", 0)
TWITE_ELEMENT_TYPE(Variant, "variant", 0)
TWITE_ELEMENT_TYPE(UInt32, "uint32", 32)
TWITE_ELEMENT_TYPE(UInt16, "uint16", 16)
TWITE_ELEMENT_TYPE(Int4, "int4", 4)
TWITE_ELEMENT_TYPE(BFloat16, "bfloat16", 16)
TWITE_ELEMENT_TYPE(Int2, "int2", 2)
TWITE_ELEMENT_TYPE(UInt4, "uint4", 4)
TWITE_ELEMENT_TYPE(Float8E4M3FN, "float8_e4m3fn", 8)
TWITE_ELEMENT_TYPE(Float8E5M2, "float8_e5m2", 8)
#undef TWITE_ELEMENT_TYPE
