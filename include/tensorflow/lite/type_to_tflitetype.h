// Maps between C++ types and element types.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>

#include "tensorflow/lite/c/common.h"

namespace tflite {

// kTfLiteNoType for a type that tensors do not hold. Qualifiers such as `const` make no difference.
template <class T>
constexpr TfLiteType typeToTfLiteType() {
  if constexpr (std::is_same_v<T, std::decay_t<T>>) {
    return kTfLiteNoType;
  } else {
    return typeToTfLiteType<std::decay_t<T>>();
  }
}

// Has a member `Type` for each element type that C++ has a type for.
template <TfLiteType kType>
struct TfLiteTypeToType {};

#define TWITE_PAIR_TYPES(CppType, kType)             \
  template <>                                        \
  constexpr TfLiteType typeToTfLiteType<CppType>() { \
    return kType;                                    \
  }                                                  \
  template <>                                        \
  struct TfLiteTypeToType<kType> {                   \
    using Type = CppType;                            \
  }

TWITE_PAIR_TYPES(bool, kTfLiteBool);
TWITE_PAIR_TYPES(int8_t, kTfLiteInt8);
TWITE_PAIR_TYPES(int16_t, kTfLiteInt16);
TWITE_PAIR_TYPES(int32_t, kTfLiteInt32);
TWITE_PAIR_TYPES(int64_t, kTfLiteInt64);
TWITE_PAIR_TYPES(uint8_t, kTfLiteUInt8);
TWITE_PAIR_TYPES(uint16_t, kTfLiteUInt16);
TWITE_PAIR_TYPES(uint32_t, kTfLiteUInt32);
TWITE_PAIR_TYPES(uint64_t, kTfLiteUInt64);
TWITE_PAIR_TYPES(TfLiteFloat16, kTfLiteFloat16);
TWITE_PAIR_TYPES(TfLiteBFloat16, kTfLiteBFloat16);
TWITE_PAIR_TYPES(float, kTfLiteFloat32);
TWITE_PAIR_TYPES(double, kTfLiteFloat64);
TWITE_PAIR_TYPES(std::complex<float>, kTfLiteComplex64);
TWITE_PAIR_TYPES(std::complex<double>, kTfLiteComplex128);
TWITE_PAIR_TYPES(std::string, kTfLiteString);

#undef TWITE_PAIR_TYPES

}  // namespace tflite
