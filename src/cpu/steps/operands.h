#pragma once

// Which kind of product suits a filter.

#include "cpu/step.h"

namespace twite::cpu {

Operands choose_operands(const StepSource& source, const ir::Filter& filter);

}  // namespace twite::cpu
