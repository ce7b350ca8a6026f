// Runs a graph. Failures are reported.
#pragma once

#include "runtime/graph.h"

namespace twite {

// What both ways to invoke check first.
Status check_can_run(Graph& graph);

// For a kernel that calls a subgraph.
TfLiteStatus invoke(Graph& graph);

// For the application. It also forgets earlier requests to cancel, flushes denormals, and unless
// `leaves_outputs_in_handles` makes the outputs readable.
TfLiteStatus invoke_for_application(Graph& graph, bool leaves_outputs_in_handles);

}  // namespace twite
