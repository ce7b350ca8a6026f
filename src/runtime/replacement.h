// What a delegate does to a graph from inside its Prepare.
#pragma once

#include "runtime/graph.h"

namespace twite {

// Replaces each group of `claimed` nodes by one node that runs `registration`. On failure, which
// is reported, the plan is as it was.
TfLiteStatus replace_nodes(Graph& graph, TfLiteRegistration registration, Ints claimed,
                           TfLiteDelegate& delegate);

// Leaves the groups that `replace_nodes` would make in `graph.delegation.lent.preview`.
Status preview_groups(Graph& graph, Ints claimed);

}  // namespace twite
