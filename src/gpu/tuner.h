#pragma once

#include <cstdint>
#include <vector>

#include "gpu/launcher.h"
#include "gpu/settings.h"

namespace twite::gpu {

// For each kernel, the position in `tilings_of` that runs fastest among those that `tuning` tries.
// It overwrites the activations.
std::vector<uint8_t> choose_tilings(std::span<const Kernel> kernels, Tuning tuning,
                                    Launcher& launcher);

}  // namespace twite::gpu
