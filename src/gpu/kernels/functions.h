#pragma once

// The elementwise primitives, as expressions of the kernel language.

#include "gpu/kernel.h"
#include "ir/primitives.h"

namespace twite::gpu {

// In terms of `value`. The functions that it calls are added to the kernel.
const char* expression_of(ir::Unary::Kind kind, Kernel& kernel);

// In terms of `a` and `b`.
const char* expression_of(ir::Binary::Kind kind);

}  // namespace twite::gpu
