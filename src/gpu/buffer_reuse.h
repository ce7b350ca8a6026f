#pragma once

#include "gpu/plan.h"

namespace twite::gpu {

// Merges the buffers of activations whose lifetimes do not overlap. They stay separate buffers,
// not parts of one, so that a kernel's compiler knows that its input and output are distinct.
void reuse_buffers(Plan& plan);

}  // namespace twite::gpu
