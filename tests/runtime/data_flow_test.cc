#include "file_fixture.h"
#include "tensorflow/lite/string_util.h"

namespace twite::testing {
namespace {

// Tensor 0 is the input, 1 to 3 are activations, 4 is a constant and 5 a variable.
class DataFlow : public FileFixture {
 protected:
  DataFlow() {
    file.input(kTfLiteFloat32, {2});
    file.output(kTfLiteFloat32, {2});
    file.tensor(kTfLiteFloat32, {2});
    file.tensor(kTfLiteFloat32, {2});
    file.constant<float>({2}, {1, 2});
    file.variable(kTfLiteFloat32, {2});
    resolver.AddBuiltin(tflite::BuiltinOperator_ADD, add_one_registration());
    resolver.AddBuiltin(tflite::BuiltinOperator_ABS, add_one_registration());
    resolver.add_default(first.get());
    first.claims = List();
  }

  void add(const List& inputs, const List& outputs) {
    file.op(tflite::BuiltinOperator_ABS, inputs, outputs);
  }

  void expect_inconsistent(const char* cause) {
    ASSERT_OK(build());
    EXPECT_EQ(interpreter->ModifyGraphWithDelegate(second.get()), kTfLiteError);
    EXPECT_THAT(second.prepared_subgraphs, IsEmpty());
    reporter.take();
    EXPECT_EQ(interpreter->AllocateTensors(), kTfLiteError);
    EXPECT_THAT(reporter.take(), HasSubstr(cause));
    EXPECT_EQ(interpreter->Invoke(), kTfLiteError);
  }
};

TEST_F(DataFlow, B8_ATensorIndexOutOfRange) {
  add({6}, {1});
  add({0}, {-2});
  expect_inconsistent("Invalid tensor index 6");
  EXPECT_EQ(interpreter->nodes_size(), 2);
}

TEST_F(DataFlow, B8_ABuiltinThatWritesItsInput) {
  add({0}, {1});
  file.op(tflite::BuiltinOperator_ADD, {1}, {1}, tflite::AddOptionsT());
  expect_inconsistent("Tensor 1 is both an input and an output");
}

TEST_F(DataFlow, ABuiltinWithoutOptionsThatWritesItsInput) {
  add({5}, {5});
  expect_inconsistent("Tensor 5 is both an input and an output");
}

TEST_F(DataFlow, ANodeThatWritesAConstant) {
  add({0}, {4});
  expect_inconsistent("Node 0 writes the constant tensor 4");
}

TEST_F(DataFlow, ANodeThatWritesAnInput) {
  add({4}, {0});
  expect_inconsistent("Node 0 writes tensor 0, an input");
}

TEST_F(DataFlow, TwoWritersOfOneTensor) {
  add({0}, {1});
  add({0}, {1});
  expect_inconsistent("Nodes 0 and 1 both write tensor 1");
}

TEST_F(DataFlow, OneTensorAsTwoOutputs) {
  add({0}, {1, 1});
  expect_inconsistent("both write tensor 1");
}

TEST_F(DataFlow, AReaderBeforeTheWriter) {
  add({2}, {1});
  add({0}, {2});
  expect_inconsistent("Node 0 reads tensor 2 before node 1 writes it");
}

TEST_F(DataFlow, OnlyAUsersCustomKernelMayWorkInPlace) {
  add({0}, {1});
  file.custom_op("AddOne", {1}, {1});
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(0), ElementsAre(2, 2));

  resolver.may_directly_contain_user_defined_ops_ = false;
  expect_inconsistent("both an input and an output of node 1");
}

TEST_F(DataFlow, AVariableMayBeReadFirstButKeepsItsSize) {
  add({5}, {1});
  add({0}, {5});
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(5), ElementsAre(1, 1));
  EXPECT_THAT(run(5), ElementsAre(7, 7));

  ASSERT_OK(interpreter->ResizeInputTensor(0, {1}));
  EXPECT_EQ(interpreter->AllocateTensors(), kTfLiteError);
  EXPECT_THAT(reporter.take(), HasSubstr("cannot change size"));
}

TEST_F(DataFlow, AnInputWithDataInTheFileStartsWithItAndIsWritable) {
  file.subgraph().inputs = {4};
  add({4}, {1});
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  ASSERT_OK(interpreter->Invoke());
  const float* given = interpreter->typed_input_tensor<const float>(0);
  ASSERT_NE(given, nullptr);
  EXPECT_THAT(std::vector(given, given + 2), ElementsAre(1, 2));
  EXPECT_EQ(*interpreter->typed_output_tensor<float>(0), 3);
  EXPECT_THAT(run(7), ElementsAre(8, 8));
  ASSERT_OK(interpreter->ResizeInputTensor(4, {3}));
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(1), ElementsAre(2, 2, 2));
}

TEST_F(DataFlow, AnInputWithStringsInTheFileStartsWithThem) {
  file.subgraph().inputs = {file.strings({2}, {"a", "bc"})};
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  const tflite::StringRef last = tflite::GetString(interpreter->input_tensor(0), 1);
  EXPECT_EQ(std::string(last.str, last.len), "bc");
}

TEST_F(DataFlow, AnOutputThatNothingWritesReadsAsZeros) {
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(7), ElementsAre(0, 0));
}

TEST_F(DataFlow, AFlawInASubgraphThatNeverRunsDoesNoHarm) {
  add({0}, {1});
  file.begin_subgraph();
  add({9}, {file.output(kTfLiteFloat32, {2})});
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(0), ElementsAre(1, 1));
  EXPECT_EQ(interpreter->subgraph(1)->AllocateTensors(), kTfLiteError);
}

using ControlEdges = FileFixture;

// The nodes are independent, and 0 and 2 are claimed. Zigzag coding doubles a node's index.
TEST_F(ControlEdges, D5_ThoseOfTheMetadataReplaceTheRuleOfSideEffects) {
  const int resource = file.input(kTfLiteResource, {});
  for (int i = 0; i < 3; ++i) file.custom_op("AddOne", {resource}, {});
  first.claims = {0, 2};
  const auto groups_with = [&](const std::string& edges) {
    file.model().metadata.clear();
    if (!edges.empty()) file.metadata("model_control_dependencies", edges);
    EXPECT_OK(build());
    EXPECT_OK(interpreter->ModifyGraphWithDelegate(first.get()));
    return first.live_kernels;
  };
  EXPECT_EQ(groups_with(""), 2);
  EXPECT_EQ(groups_with({1, 1, 0}), 1);
  EXPECT_EQ(groups_with({1, 1, 1, 2, 4}), 2);
}

TEST_F(ControlEdges, D5_TheyHoldForNodesThatAnEarlierDelegateTook) {
  const int input = file.input(kTfLiteFloat32, {2});
  for (int i = 0; i < 3; ++i) file.custom_op("AddOne", {input}, {});
  file.metadata("model_control_dependencies", std::string{1, 1, 2, 0, 2, 2, 4});
  first.claims = {1};
  second.claims = {0, 2};
  ASSERT_OK(build());
  ASSERT_OK(interpreter->ModifyGraphWithDelegate(first.get()));
  ASSERT_OK(interpreter->ModifyGraphWithDelegate(second.get()));
  EXPECT_THAT(interpreter->execution_plan(), ElementsAre(4, 3, 5));
}

}  // namespace
}  // namespace twite::testing
