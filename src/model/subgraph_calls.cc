// The runtime follows calls between subgraphs on the machine's stack, so their depth needs a bound.
#include <algorithm>

#include "model/source.h"
#include "twite/operator_traits.h"

namespace twite {
namespace {

constexpr int kUnvisited = 0;
constexpr int kBeingVisited = -1;

// Sets `heights[index]` to the length of the longest chain of calls from that subgraph, itself
// included. `depth` is the length of the chain that led here.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
Status measure(const ModelDescription& model, int index, int depth, int max_depth,
               std::vector<int>& heights) {
  TWITE_REQUIRE(heights[index] != kBeingVisited, "subgraph {} calls itself", index);
  TWITE_REQUIRE_OR(
      depth + std::max(heights[index], 1) <= max_depth,
      exhausted("the model nests subgraphs more than {} deep, which is the limit 'depth'; {}",
                max_depth, kHowToRaiseLimit));
  if (heights[index] != kUnvisited) return {};
  heights[index] = kBeingVisited;
  int height = 1;
  for (const OperatorDescription& op : model.subgraphs[index].operators) {
    const TfLiteBuiltinOperator code = model.operator_codes[op.code_index].builtin;
    const auto callees = operator_traits(code).callees;
    if (callees == nullptr) continue;
    for (const int callee : callees(op.builtin_data.get())) {
      TWITE_REQUIRE(callee >= 0 && callee < std::ssize(heights),
                    "subgraph {}: {} calls subgraph {}, but the model has {}", index,
                    builtin_operator_name(code), callee, heights.size());
      TWITE_TRY(measure(model, callee, depth + 1, max_depth, heights));
      height = std::max(height, heights[callee] + 1);
    }
  }
  heights[index] = height;
  return {};
}

}  // namespace

Status check_subgraph_calls(const ModelDescription& model, int max_depth) {
  std::vector<int> heights(model.subgraphs.size(), kUnvisited);
  for (int index = 0; index < std::ssize(heights); ++index) {
    TWITE_TRY(measure(model, index, 0, max_depth, heights));
  }
  return {};
}

}  // namespace twite
