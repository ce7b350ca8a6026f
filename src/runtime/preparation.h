// Makes a graph ready: prepares its nodes and gives their tensors memory. The caller holds the
// graph exclusively, and failures are reported.
#pragma once

#include "runtime/graph.h"

namespace twite {

// Prepares the first stage and resets the variables, unless the graph is ready already.
TfLiteStatus allocate_tensors(Graph& graph);

// Prepares the first stage without giving it memory, to settle the shapes and
// `has_dynamic_tensors`.
TfLiteStatus settle_shapes(Graph& graph);

// During Invoke, when the stages before `stage` have run: prepares it, unless it is already
// prepared for the shapes that they gave.
TfLiteStatus refresh_stage(Graph& graph, int stage);

}  // namespace twite
