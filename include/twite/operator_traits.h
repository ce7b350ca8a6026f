// What twite knows of an operator without running it: its state, callees and cost.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/lite/c/common.h"

namespace twite {

// The work of one node, for its tensors' present shapes.
struct NodeCost {
  // Of a convolution, a matrix product or a recurrent layer. A double, because the shapes of a
  // damaged model may overflow any integer.
  double multiply_adds = 0;
  // Positions among its inputs: the activations, and the weights or the first of them. -1 for none.
  int data_input = 0;
  int weights_input = -1;
};

struct OperatorTraits {
  // What outlasts a run.
  enum class State : uint8_t {
    kNone,
    kVariableTensors,  // It updates inputs that are marked `is_variable`.
    kRandomGenerator,
    kNamesVariable,  // It makes the handle of a resource variable.
    kNamesTable,     // The same for a hash table.
    kReadsResource,
    kWritesResource,
  };
  // What it does with the subgraphs that its options name.
  enum class Calls : uint8_t {
    kNothing,
    kEachRun,
    kOnce,      // In the interpreter's life.
    kCombiner,  // The subgraph only says how to combine two elements.
  };
  // What its outputs stand for, to a program that shows them.
  enum class Meaning : uint8_t {
    kUnknown,
    kOfInput,  // That of the first input, which it reshapes, resizes or converts.
    kProbability,
    kDistribution,
    kIndexOfLargest,
    kDetections,
  };
  // The container, which may be empty, and the name in it.
  using ResourceName = std::pair<std::string, std::string>;

  State state = State::kNone;
  // For kNamesVariable and kNamesTable. `options` is a node's `builtin_data`, and not null.
  ResourceName (*resource)(const void* options) = nullptr;
  Calls calls = Calls::kNothing;
  // Their indices. Null if there are none, or if twite does not read this operator's options.
  std::vector<int> (*callees)(const void* options) = nullptr;
  // Null for an operator without weights. The node need not be valid.
  NodeCost (*cost)(const TfLiteContext& context, const TfLiteNode& node) = nullptr;
  Meaning meaning = Meaning::kUnknown;
  // Whether it expands weights that the file stores quantized, narrow or sparse.
  bool expands_weights = false;
  // An input that holds a shape if it is a vector. Otherwise it is ignored, and may lack data.
  int optional_shape_input = -1;
};

// By the operator's code, or the name of a custom one. An unknown operator gets the defaults.
TFL_CAPI_EXPORT OperatorTraits operator_traits(int builtin_code, const char* custom_name = nullptr);

inline OperatorTraits operator_traits(const TfLiteRegistration& registration) {
  return operator_traits(registration.builtin_code, registration.custom_name);
}

}  // namespace twite
