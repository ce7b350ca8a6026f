#include "ir/functions.h"

#include <cmath>

namespace twite::ir {
namespace scalar {

// The words of the binary formulas, for one float.
static float splat(float value) { return value; }
static bool less(float a, float b) { return a < b; }
static float choose(bool takes_first, float a, float b) { return takes_first ? a : b; }
static float larger_or_nan(float a, float b) { return a > b || std::isnan(a) ? a : b; }
static float smaller_or_nan(float a, float b) { return a < b || std::isnan(a) ? a : b; }

}  // namespace scalar

FunctionInfo info_of(UnaryFunction function) {
  switch (function) {
#define TWITE_UNARY(enumerator, name, cycles, formula) \
  case UnaryFunction::enumerator:                      \
    return {name, cycles, #formula};
#include "ir/functions.inc"
  }
  __builtin_unreachable();
}

FunctionInfo info_of(BinaryFunction function) {
  switch (function) {
#define TWITE_BINARY(enumerator, name, cycles, formula) \
  case BinaryFunction::enumerator:                      \
    return {name, cycles, #formula};
#include "ir/functions.inc"
  }
  __builtin_unreachable();
}

float evaluate(BinaryFunction function, float a, float b) {
  using namespace scalar;
  switch (function) {
#define TWITE_BINARY(enumerator, name, cycles, formula) \
  case BinaryFunction::enumerator:                      \
    return formula;
#include "ir/functions.inc"
  }
  __builtin_unreachable();
}

}  // namespace twite::ir
