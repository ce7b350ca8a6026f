#pragma once

#include "tensorflow/lite/interpreter.h"

namespace tflite {

// Lists the tensors, the nodes and the execution plan of each subgraph on standard output.
TWITE_API void PrintInterpreterState(const Interpreter* interpreter);

}  // namespace tflite
