#pragma once

#include "gpu/kernel.h"
#include "ir/functions.h"

namespace twite::gpu {

// The function's formula, in `x` or in `a` and `b`. The kernel gets the definitions that it needs.
const char* formula_in(Kernel& kernel, const ir::FunctionInfo& function);

}  // namespace twite::gpu
