#pragma once

// Which form each product's weights take. The choice never depends on the threads, because the
// forms round floats differently.

#include <span>
#include <vector>

#include "cpu/weights/packed_weights.h"

namespace twite::cpu {

// An estimate of the cycles that a product takes with its weights in `form`.
double cycles_with(const StepSource& product, const WeightForm& form);

// The fastest forms for the products of one program, within Winograd's budget: its transform may
// add 24 MiB to their weights, or a quarter if that is more.
std::vector<WeightForm> choose_forms(std::span<const StepSource> products);

}  // namespace twite::cpu
