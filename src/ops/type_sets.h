#pragma once

// The groups of types that only operators tell apart. The others are in base/element_type.h.

#include "model/tensor_type.h"

namespace twite::ops {

inline constexpr TypeSet kPackedTypes = {kTfLiteInt4, kTfLiteUInt4, kTfLiteInt2};
inline constexpr TypeSet kHalfTypes = {kTfLiteFloat16, kTfLiteBFloat16};
inline constexpr TypeSet kNarrowFloatTypes = kFloat32 | kHalfTypes;
inline constexpr TypeSet kFloat8Types = {kTfLiteFloat8E4M3FN, kTfLiteFloat8E5M2};
inline constexpr TypeSet kComplexTypes = {kTfLiteComplex64, kTfLiteComplex128};
inline constexpr TypeSet kBool = {kTfLiteBool};
inline constexpr TypeSet kNumberTypes = kWholeByteTypes | kPackedTypes;

}  // namespace twite::ops
