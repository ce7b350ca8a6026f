// The runtime follows calls between subgraphs on the machine's stack, so their depth needs a bound.
#include "model/subgraph_calls.h"

#include <algorithm>

#include "model/source.h"
#include "tensorflow/lite/c/builtin_op_data.h"

namespace twite {
namespace {

template <class Params>
const Params& as(const void* params) {
  return *static_cast<const Params*>(params);
}

}  // namespace

std::vector<int> callees(TfLiteBuiltinOperator code, const void* params) {
  switch (code) {
    case kTfLiteBuiltinIf:
      return {as<TfLiteIfParams>(params).then_subgraph_index,
              as<TfLiteIfParams>(params).else_subgraph_index};
    case kTfLiteBuiltinWhile:
      return {as<TfLiteWhileParams>(params).cond_subgraph_index,
              as<TfLiteWhileParams>(params).body_subgraph_index};
    case kTfLiteBuiltinCallOnce:
      return {as<TfLiteCallOnceParams>(params).init_subgraph_index};
    case kTfLiteBuiltinStablehloComposite:
      return {as<TfLiteStablehloCompositeParams>(params).subgraph_index};
    case kTfLiteBuiltinStablehloScatter:
      return {as<TfLiteStablehloScatterParams>(params).update_computation_subgraph_index};
    case kTfLiteBuiltinStablehloReduceWindow:
      return {as<TfLiteStablehloReduceWindowParams>(params).body_subgraph_index};
    case kTfLiteBuiltinStablehloCase: {
      const auto& cases = as<TfLiteStablehloCaseParams>(params);
      return {cases.branch_subgraph_indices, cases.branch_subgraph_indices + cases.num_branches};
    }
    default:
      return {};
  }
}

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
    for (const int callee : callees(code, op.builtin_data.get())) {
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

bool calls_subgraph(int code) {
  return code == kTfLiteBuiltinIf || code == kTfLiteBuiltinWhile ||
         code == kTfLiteBuiltinCallOnce || code == kTfLiteBuiltinStablehloWhile ||
         code == kTfLiteBuiltinStablehloCase || code == kTfLiteBuiltinStablehloComposite ||
         code == kTfLiteBuiltinStablehloScatter || code == kTfLiteBuiltinStablehloReduceWindow ||
         code == kTfLiteBuiltinStablehloReduce || code == kTfLiteBuiltinStablehloSort ||
         code == kTfLiteBuiltinReduceWindow || code == kTfLiteBuiltinCall;
}

Status check_subgraph_calls(const ModelDescription& model, int max_depth) {
  std::vector<int> heights(model.subgraphs.size(), kUnvisited);
  for (int index = 0; index < std::ssize(heights); ++index) {
    TWITE_TRY(measure(model, index, 0, max_depth, heights));
  }
  return {};
}

}  // namespace twite
