// What a delegate does to a graph from inside its Prepare.
#pragma once

#include "runtime/graph.h"

namespace twite {

// Replaces each group of `claimed` nodes by one node that runs `registration`. On failure, which
// is reported, the plan is as it was.
// With `one_each`, every node is a group by itself.
TfLiteStatus replace_nodes(Graph& graph, TfLiteRegistration registration, Ints claimed,
                           TfLiteDelegate& delegate, bool one_each = false);

// Leaves the groups that `replace_nodes` would make in `graph.delegation.lent.preview`.
Status preview_groups(Graph& graph, Ints claimed);

}  // namespace twite
