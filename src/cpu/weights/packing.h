#pragma once

#include "cpu/weights/packed_weights.h"

namespace twite::cpu {

// Raise it whenever the bytes that `pack` writes for some filter and form change, or the format of
// the weight cache does.
inline constexpr uint32_t kCacheVersion = 1;

// Writes the part of `form` that belongs to `columns`, which are whole panels. `to` is the start of
// all its bytes. Different columns may be packed at once.
void pack(const ir::Filter& filter, const std::byte* weights, const WeightForm& form, Span columns,
          std::byte* to);

}  // namespace twite::cpu
