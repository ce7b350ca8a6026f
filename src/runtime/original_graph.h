// Takes a graph back to where it was before any delegate touched it.
#pragma once

#include "runtime/graph.h"

namespace twite {

// Call before a delegate sees the graph. Only the first call does anything.
void remember_original(Graph& graph);

// Frees the delegates' kernels and leaves the graph unready, with its original plan. The next
// allocation applies the delegates again.
void undo_delegates(Graph& graph);

// The same, but for good: the buffer handles of the tensors that they wrote go too.
void remove_delegates(Graph& graph);

}  // namespace twite
