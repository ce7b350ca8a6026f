// What the built-in kernels and delegates may ask of the runtime beyond TfLiteContext. Every
// context passed here must be one that the runtime made.
#pragma once

#include "base/status.h"
#include "tensorflow/lite/c/common.h"

namespace tflite {
class Subgraph;
}

namespace twite {

// Makes and destroys one type of state. Its address identifies the type.
struct StateType {
  void* (*create)();
  void (*destroy)(void* state);
};

void* find_or_create_state(TfLiteContext* context, const StateType& type);

// The interpreter's one T, shared by its subgraphs. It is default-constructed on first use, never
// moves, and outlives all kernels and owned delegates. The lookup takes a lock, so keep the
// reference.
template <class T>
T& interpreter_state(TfLiteContext* context) {
  static constexpr StateType kType = {[]() -> void* { return new T(); },
                                      [](void* state) { delete static_cast<T*>(state); }};
  return *static_cast<T*>(find_or_create_state(context, kType));
}

// Whether the running Invoke should stop. A kernel that sees true fails, and Invoke then
// returns what a cancelled one does.
bool is_cancelled(TfLiteContext* context);

bool preserves_all_tensors(TfLiteContext* context);

// The subgraph that owns `context`; its class is in "tensorflow/lite/core/subgraph.h".
tflite::Subgraph& subgraph_of(TfLiteContext* context);

// A subgraph that a control-flow kernel wants to resize, allocate and invoke. It fails for a bad
// index and for a subgraph that is among the kernel's own callers. Nesting that is too deep is
// refused by the subgraph's AllocateTensors and Invoke.
Result<tflite::Subgraph*> callable_subgraph(TfLiteContext* context, int subgraph_index);

// Whether the subgraph can be invoked as it is. AllocateTensors would prepare one with a string or
// a resource among its inputs again even so.
bool is_ready(const tflite::Subgraph& subgraph);

// After AllocateTensors: whether some node's output shapes are known only when it has run.
bool defers_shapes(const tflite::Subgraph& subgraph);

// The placeholder of a custom operator that the resolver lacks.
bool is_unresolved(const TfLiteRegistration& registration);

// "CONV_2D", or the name of a custom operator or of a delegate's kernel.
const char* operator_name(const TfLiteRegistration& registration);

}  // namespace twite
