// What a session needs to know about its model.
#pragma once

#include <vector>

#include "twite/session.h"

namespace twite::session {

// What a run does to later runs, from least to most.
enum class StateUse : uint8_t {
  kNone,
  kAdvances,  // A random generator, or whatever a program's own operator may keep.
  kWrites,    // Variables or tables, which a run that fails leaves half written.
};

// A signature, and where its tensors are.
struct Route {
  SessionSignature signature;
  int subgraph = 0;
  StateUse state_use = StateUse::kNone;
  std::vector<int> inputs;
  std::vector<int> outputs;
};

// The main graph's comes first, with an empty key if it has no signature.
std::vector<Route> routes_of(const tflite::Interpreter& interpreter, const SessionOptions& options);

// Whether two interpreters of the model could come to answer differently.
bool has_state(const tflite::Interpreter& interpreter, const std::vector<Route>& routes);

}  // namespace twite::session
