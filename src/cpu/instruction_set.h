#pragma once

#include <span>

#include "cpu/kernels/kernels.h"

namespace twite::cpu {

// The kernels that this processor can run, from the most basic to the best.
std::span<const Kernels> supported_kernels();

// The best of them that TWITE_MAX_ISA allows.
const Kernels& best_kernels();

}  // namespace twite::cpu
