// What only the C++ interface shows of control flow and variables: which tensors are dynamic, how
// often a body is prepared, and cancellation. test_control.py checks the values.

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>

#include "support/model_builder.h"
#include "support/recording_reporter.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/interpreter_builder.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model_builder.h"

namespace twite::testing {
namespace {

// What the custom operator "Probe" has seen, and what it does when it runs.
struct Probe {
  int preparations = 0;
  int invocations = 0;
  std::function<void()> on_invoke = [] {};
};
Probe probe;

class ControlFlow : public ::testing::Test {
 protected:
  // Each subgraph of the loop takes a counter, a string and a vector.
  struct State {
    int count;
    int text;
    int values;
  };
  State add_state() {
    return {builder_.input(kTfLiteInt32, {1}), builder_.input(kTfLiteString, {}),
            builder_.input(kTfLiteFloat32, {2})};
  }

  // Counts down to zero. The body probes the string, and doubles the vector's values or its length.
  void build_loop(bool grows) {
    tflite::WhileOptionsT options;
    options.cond_subgraph_index = 1;
    options.body_subgraph_index = 2;
    const State outer = add_state();
    builder_.op(tflite::BuiltinOperator_WHILE, {outer.count, outer.text, outer.values},
                {builder_.output(kTfLiteInt32, {1}), builder_.output(kTfLiteString, {}),
                 builder_.output(kTfLiteFloat32, {2})},
                options);

    builder_.begin_subgraph();
    builder_.op(tflite::BuiltinOperator_GREATER,
                {add_state().count, builder_.constant<int>({}, {0})},
                {builder_.output(kTfLiteBool, {1})});

    builder_.begin_subgraph();
    const State inner = add_state();
    builder_.op(tflite::BuiltinOperator_SUB, {inner.count, builder_.constant<int>({}, {1})},
                {builder_.output(kTfLiteInt32, {1})});
    builder_.subgraph().outputs.push_back(inner.text);
    builder_.custom_op("Probe", {inner.text}, {});
    builder_.op(grows ? tflite::BuiltinOperator_CONCATENATION : tflite::BuiltinOperator_ADD,
                {inner.values, inner.values}, {builder_.output(kTfLiteFloat32, {2})});
    build();
  }

  void build() {
    probe = {};
    const TfLiteRegistration registration = {.prepare =
                                                 [](TfLiteContext*, TfLiteNode*) {
                                                   ++probe.preparations;
                                                   return kTfLiteOk;
                                                 },
                                             .invoke =
                                                 [](TfLiteContext*, TfLiteNode*) {
                                                   ++probe.invocations;
                                                   probe.on_invoke();
                                                   return kTfLiteOk;
                                                 }};
    tflite::ops::builtin::BuiltinOpResolver resolver;
    resolver.AddCustom("Probe", &registration);
    bytes_ = builder_.bytes();
    model_ = tflite::FlatBufferModel::BuildFromBuffer(bytes_.data(), bytes_.size(), &reporter_);
    ASSERT_NE(model_, nullptr);
    ASSERT_EQ(tflite::InterpreterBuilder(*model_, resolver)(&interpreter_), kTfLiteOk);
    ASSERT_EQ(interpreter_->AllocateTensors(), kTfLiteOk);
  }

  TfLiteStatus loop(int count) {
    *interpreter_->typed_input_tensor<int>(0) = count;
    return interpreter_->Invoke();
  }

  bool output_is_dynamic(int position) const {
    return interpreter_->output_tensor(position)->allocation_type == kTfLiteDynamic;
  }

  ModelBuilder builder_;
  RecordingReporter reporter_;
  std::string bytes_;
  std::unique_ptr<tflite::FlatBufferModel> model_;
  std::unique_ptr<tflite::Interpreter> interpreter_;
};

TEST_F(ControlFlow, BodyOfFixedShapesIsNotPreparedWhileRunning) {
  build_loop(false);
  const int preparations = probe.preparations;
  ASSERT_EQ(loop(5), kTfLiteOk);
  ASSERT_EQ(loop(4), kTfLiteOk);
  EXPECT_EQ(probe.invocations, 9);
  EXPECT_EQ(probe.preparations, preparations);
}

TEST_F(ControlFlow, LoopOfFixedShapesHasStaticOutputs) {
  build_loop(false);
  EXPECT_FALSE(output_is_dynamic(0));
  EXPECT_FALSE(output_is_dynamic(2));
}

TEST_F(ControlFlow, GrowingLoopHasDynamicOutputs) {
  build_loop(true);
  EXPECT_TRUE(output_is_dynamic(2));
  ASSERT_EQ(loop(3), kTfLiteOk);
  EXPECT_EQ(interpreter_->output_tensor(2)->dims->data[0], 16);
}

TEST_F(ControlFlow, CancelStopsALoopAndLeavesItUsable) {
  build_loop(false);
  ASSERT_EQ(interpreter_->EnableCancellation(), kTfLiteOk);
  probe.on_invoke = [&] {
    if (probe.invocations == 3) interpreter_->Cancel();
  };
  EXPECT_EQ(loop(1000), kTfLiteCancelled);
  EXPECT_EQ(probe.invocations, 3);
  EXPECT_EQ(loop(2), kTfLiteOk);
  EXPECT_EQ(probe.invocations, 5);
}

TEST_F(ControlFlow, CallbackStopsALoopWhoseSubgraphsHaveNoNodes) {
  tflite::WhileOptionsT options;
  options.cond_subgraph_index = 1;
  options.body_subgraph_index = 1;
  builder_.op(tflite::BuiltinOperator_WHILE, {builder_.input(kTfLiteBool, {})},
              {builder_.output(kTfLiteBool, {})}, options);
  builder_.begin_subgraph();
  builder_.subgraph().outputs = {builder_.input(kTfLiteBool, {})};
  build();

  int polls = 0;
  interpreter_->SetCancellationFunction(
      &polls, [](void* count) { return ++*static_cast<int*>(count) > 50; });
  *interpreter_->typed_input_tensor<bool>(0) = true;
  EXPECT_EQ(interpreter_->Invoke(), kTfLiteError);
  EXPECT_GT(polls, 50);
}

TEST_F(ControlFlow, VariablesOfDeclaredShapeLeaveAGraphStatic) {
  const int handle = builder_.tensor(kTfLiteResource, {});
  builder_.op(tflite::BuiltinOperator_VAR_HANDLE, {}, {handle});
  builder_.op(tflite::BuiltinOperator_ASSIGN_VARIABLE, {handle, builder_.input(kTfLiteInt32, {1})},
              {});
  builder_.op(tflite::BuiltinOperator_READ_VARIABLE, {handle},
              {builder_.output(kTfLiteInt32, {1})});
  build();
  EXPECT_FALSE(interpreter_->primary_subgraph().HasDynamicTensors());
  ASSERT_EQ(loop(7), kTfLiteOk);
  EXPECT_EQ(*interpreter_->typed_output_tensor<int>(0), 7);
}

}  // namespace
}  // namespace twite::testing
