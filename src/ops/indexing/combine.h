#pragma once

#include <cstddef>
#include <cstdint>

#include "model/tensor_type.h"

namespace twite::ops {

// How a scatter merges an update into the value that is already there.
enum class Combination : uint8_t { kReplace, kAdd, kMultiply, kMaximum, kMinimum };

inline constexpr TypeSet kCombinableTypes =
    kIntegerTypes | TypeSet{kTfLiteBool, kTfLiteFloat16, kTfLiteFloat32, kTfLiteFloat64};

// Merges `count` updates, `stride` elements apart, into as many adjacent targets.
using Combiner = void (*)(const std::byte* updates, int64_t stride, std::byte* targets,
                          int64_t count);

// For one of kCombinableTypes. Integers wrap around; bools add as "or" and multiply as "and".
Combiner combiner_for(TfLiteType type, Combination combination);

}  // namespace twite::ops
