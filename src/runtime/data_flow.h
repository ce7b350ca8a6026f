#pragma once

#include "base/status.h"
#include "runtime/graph.h"

namespace twite {

// Checks what kernels take for granted in a graph from a file: a tensor has one source, which
// comes before its readers. Otherwise a later node could resize what an earlier one was prepared
// for. A variable may be read first, and is then pinned to its size.
//
// A custom node may write its own input if it is unresolved, or with `trusts_custom_kernels`.
Status check_data_flow(Graph& graph, bool trusts_custom_kernels);

}  // namespace twite
