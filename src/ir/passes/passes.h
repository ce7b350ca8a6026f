#pragma once

#include "ir/graph.h"

namespace twite::ir {

// Applies the rewrites that suit every device. None changes a result in bytes.
void simplify(Graph& graph);

}  // namespace twite::ir
