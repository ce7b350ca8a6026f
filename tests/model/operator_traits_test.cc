// The table of operators' traits, and its agreement with what their definitions declare.
#include "twite/operator_traits.h"

#include <gmock/gmock.h>

#include "ops/operator.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace twite::ops {
#define TWITE_BUILTIN(name, definition, ...) extern const Operator definition;
#define TWITE_CUSTOM(name, definition, ...) extern const Operator definition;
#include "model/operators.inc"
}  // namespace twite::ops

namespace twite {
namespace {

using ::testing::ElementsAre;
using Calls = OperatorTraits::Calls;
using State = OperatorTraits::State;

struct Listed {
  const char* name;
  const ops::Operator* op;
  OperatorTraits traits;
};

std::vector<Listed> listed_operators() {
  return {
#define TWITE_BUILTIN(name, definition, ...) \
  {#name, &ops::definition, operator_traits(tflite::BuiltinOperator_##name)},
#define TWITE_CUSTOM(name, definition, custom_name, ...) \
  {#name, &ops::definition, operator_traits(kTfLiteBuiltinCustom, custom_name)},
#include "model/operators.inc"  // NOLINT(readability-duplicate-include)
  };
}

TEST(OperatorTraits, AgreeWithEachDefinitionsBehaviour) {
  for (const auto& [name, op, traits] : listed_operators()) {
    SCOPED_TRACE(name);
    // A handle is the same in every run, so the operators that make one are pure.
    const bool makes_handle =
        traits.state == State::kNamesVariable || traits.state == State::kNamesTable;
    const bool has_state =
        (traits.state != State::kNone && !makes_handle) || traits.calls == Calls::kOnce;
    EXPECT_EQ(has_state, op->behaviour == ops::Behaviour::kStateful ||
                             op->behaviour == ops::Behaviour::kReadsState);
    EXPECT_EQ(traits.calls == Calls::kEachRun, op->behaviour == ops::Behaviour::kSelfManaged);
    EXPECT_EQ(traits.resource != nullptr, makes_handle);
    EXPECT_EQ(traits.callees != nullptr, traits.calls != Calls::kNothing);
  }
}

TEST(OperatorTraits, FindCalleesInOptions) {
  const TfLiteWhileParams loop = {.cond_subgraph_index = 3, .body_subgraph_index = 5};
  EXPECT_THAT(operator_traits(kTfLiteBuiltinWhile).callees(&loop), ElementsAre(3, 5));
  TfLiteStablehloCaseParams cases = {};
  cases.branch_subgraph_indices[0] = 4;
  cases.branch_subgraph_indices[1] = 2;
  cases.num_branches = 2;
  EXPECT_THAT(operator_traits(kTfLiteBuiltinStablehloCase).callees(&cases), ElementsAre(4, 2));
}

TEST(OperatorTraits, CoverCallersWithoutAKernel) {
  EXPECT_EQ(operator_traits(kTfLiteBuiltinStablehloWhile).calls, Calls::kEachRun);
  EXPECT_EQ(operator_traits(kTfLiteBuiltinStablehloWhile).callees, nullptr);
}

TEST(OperatorTraits, KnowACustomOperatorOnlyByItsName) {
  EXPECT_NE(operator_traits(kTfLiteBuiltinCustom, "Convolution2DTransposeBias").cost, nullptr);
  EXPECT_EQ(operator_traits(kTfLiteBuiltinCustom, "Convolution2D").cost, nullptr);
  EXPECT_EQ(operator_traits(kTfLiteBuiltinCustom).cost, nullptr);
  EXPECT_EQ(operator_traits(kTfLiteBuiltinAdd, "Convolution2DTransposeBias").cost, nullptr);
}

}  // namespace
}  // namespace twite
