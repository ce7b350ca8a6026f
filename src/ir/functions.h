#pragma once

#include <cstdint>

namespace twite::ir {

// NOLINTBEGIN(bugprone-macro-parentheses): the lists declare enumerators.
enum class UnaryFunction : uint8_t {
#define TWITE_UNARY(enumerator, ...) enumerator,
#include "ir/functions.inc"
};
enum class BinaryFunction : uint8_t {
#define TWITE_BINARY(enumerator, ...) enumerator,
#include "ir/functions.inc"
};
// NOLINTEND(bugprone-macro-parentheses)

// A line of functions.inc.
struct FunctionInfo {
  const char* name;
  double cycles_per_vector;
  const char* formula;
};
FunctionInfo info_of(UnaryFunction function);
FunctionInfo info_of(BinaryFunction function);

float evaluate(BinaryFunction function, float a, float b);

}  // namespace twite::ir
