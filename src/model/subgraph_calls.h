#pragma once

#include <vector>

#include "tensorflow/lite/builtin_ops.h"

namespace twite {

// The subgraphs that a node calls. `params` is its `builtin_data`.
std::vector<int> callees(TfLiteBuiltinOperator code, const void* params);

}  // namespace twite
