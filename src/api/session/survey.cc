#include "api/session/survey.h"

#include <algorithm>
#include <map>
#include <set>

#include "lower/builtin_node.h"
#include "runtime/int_array.h"
#include "twite/operator_traits.h"

namespace twite::session {
namespace {

using State = OperatorTraits::State;
using TensorsByName = std::map<std::string, uint32_t>;

SessionTensor describe(const TfLiteTensor& tensor, const std::string* name) {
  const Ints signature = ints_of(tensor.dims_signature);
  const bool is_open = std::find(signature.begin(), signature.end(), -1) != signature.end();
  const Ints shape = is_open ? signature : ints_of(tensor.dims);
  const std::string tensor_name = tensor.name ? tensor.name : "";
  return {name ? *name : tensor_name,   tensor_name,         tensor.type,
          {shape.begin(), shape.end()}, tensor.params.scale, tensor.params.zero_point};
}

// Lists the tensors of `order`, and then those that only the signature names.
void list(const tflite::Subgraph& subgraph, const std::vector<int>& order,
          const TensorsByName& names, std::vector<int>& indices,
          std::vector<SessionTensor>& tensors) {
  const auto add = [&](int index, const std::string* name) {
    if (subgraph.tensor(index) == nullptr) return;
    indices.push_back(index);
    tensors.push_back(describe(*subgraph.tensor(index), name));
  };
  std::set<std::pair<int, const std::string*>> unused;
  for (const auto& entry : names) unused.emplace(entry.second, &entry.first);
  for (const int index : order) {
    const auto found = unused.lower_bound({index, nullptr});
    const bool is_named = found != unused.end() && found->first == index;
    add(index, is_named ? found->second : nullptr);
    if (is_named) unused.erase(found);
  }
  for (const auto& entry : unused) add(entry.first, entry.second);
}

Route route_for(const tflite::Interpreter& interpreter, const std::string& key, int index) {
  const tflite::Subgraph& subgraph = *interpreter.subgraph(index);
  Route route = {.signature = {.key = key}, .subgraph = index};
  list(subgraph, subgraph.inputs(), interpreter.signature_inputs(key.c_str()), route.inputs,
       route.signature.inputs);
  list(subgraph, subgraph.outputs(), interpreter.signature_outputs(key.c_str()), route.outputs,
       route.signature.outputs);
  return route;
}

// Follows calls from `root`, but not into the initializers of CALL_ONCE: what those write is the
// same for every run. A program's own operators are trusted to keep nothing only if it asks for
// several runs at once.
StateUse state_use_from(const tflite::Interpreter& interpreter, int root, int concurrency) {
  StateUse use = StateUse::kNone;
  std::set<int> reached = {root};
  for (std::vector<int> unvisited = {root}; !unvisited.empty();) {
    const tflite::Subgraph& subgraph = *interpreter.subgraph(unvisited.back());
    unvisited.pop_back();
    for (int tensor = 0; tensor < subgraph.tensors_size(); ++tensor) {
      if (subgraph.tensor(tensor)->is_variable) return StateUse::kWrites;
    }
    for (int i = 0; i < subgraph.nodes_size(); ++i) {
      const auto& [node, registration] = *subgraph.node_and_registration(i);
      const OperatorTraits traits = operator_traits(registration);
      if (traits.state == State::kWritesResource) return StateUse::kWrites;
      const bool is_unknown = registration.builtin_code == kTfLiteBuiltinCustom &&
                              !lower::BuiltinNode::of(node, registration);
      if (traits.state == State::kRandomGenerator || (is_unknown && concurrency <= 1))
        use = StateUse::kAdvances;
      if (!traits.callees || !node.builtin_data || traits.calls == OperatorTraits::Calls::kOnce)
        continue;
      for (const int callee : traits.callees(node.builtin_data)) {
        if (reached.insert(callee).second) unvisited.push_back(callee);
      }
    }
  }
  return use;
}

}  // namespace

std::vector<Route> routes_of(const tflite::Interpreter& interpreter,
                             const SessionOptions& options) {
  std::vector<Route> routes;
  bool has_main = false;
  for (const std::string* key : interpreter.signature_keys()) {
    const int subgraph = interpreter.GetSubgraphIndexFromSignature(key->c_str());
    const bool is_main = subgraph == 0 && !std::exchange(has_main, true);
    routes.insert(is_main ? routes.begin() : routes.end(), route_for(interpreter, *key, subgraph));
  }
  if (!has_main) routes.insert(routes.begin(), route_for(interpreter, "", 0));
  for (Route& route : routes) {
    route.state_use = state_use_from(interpreter, route.subgraph, options.concurrency);
    route.signature.has_state = route.state_use != StateUse::kNone;
  }
  return routes;
}

bool has_state(const tflite::Interpreter& interpreter, const std::vector<Route>& routes) {
  // An initializer that draws at random gives each interpreter other values.
  for (int index = 0; index < interpreter.subgraphs_size(); ++index) {
    const tflite::Subgraph& subgraph = *interpreter.subgraph(index);
    for (int i = 0; i < subgraph.nodes_size(); ++i) {
      const TfLiteRegistration& registration = subgraph.node_and_registration(i)->second;
      if (operator_traits(registration).state == State::kRandomGenerator) return true;
    }
  }
  return std::ranges::any_of(routes, [](const Route& route) { return route.signature.has_state; });
}

}  // namespace twite::session
