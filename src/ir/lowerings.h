#pragma once

// The functions that express an operator's node in primitives. api/operators.inc pairs each with
// its operators, so a program links only those that it registers.

#include "base/status.h"

namespace twite::ir {

class NodeLowering;

// A failure says why the node is left to its plain kernel, and is no error.
using Lowering = Status (*)(NodeLowering&);

// For an operator that has only its plain kernel.
inline constexpr Lowering plain = nullptr;  // NOLINT(readability-identifier-naming)

}  // namespace twite::ir
