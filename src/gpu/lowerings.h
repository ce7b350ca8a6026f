#pragma once

#include "ir/lowerings.h"

namespace twite::gpu {

// The lowering of a built-in operator for the GPU, given its `usual` one. They differ where the
// CPU's plain kernel is as good as any, but leaving the node to it would cut a partition in two.
ir::Lowering lowering_for(int builtin_code, ir::Lowering usual);

}  // namespace twite::gpu
