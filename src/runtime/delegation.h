// Applies delegates to an interpreter's graphs, and recovers when one fails. The statuses are
// those of Interpreter::ModifyGraphWithDelegate.
#pragma once

#include "runtime/graph.h"

namespace twite {

// Offers `delegate` each of the listed subgraphs, which ascend.
TfLiteStatus apply_delegate(Environment& environment, TfLiteDelegate* delegate, Ints subgraphs);
TfLiteStatus apply_delegate_everywhere(Environment& environment, TfLiteDelegate* delegate);

// Makes and applies the resolver's delegates, if they are still due. Only a failure that leaves
// the interpreter unusable is returned.
TfLiteStatus apply_default_delegates(Environment& environment);

// Applies again the delegates that a resize has undone, if any.
TfLiteStatus reapply_delegates(Graph& graph);

// Removes them for good, and allocates the original plans.
TfLiteStatus remove_all_delegates(Environment& environment);

bool is_fully_delegated(const Graph& graph);

}  // namespace twite
