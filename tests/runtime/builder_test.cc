#include <algorithm>
#include <thread>

#include "file_fixture.h"
#include "runtime/services.h"

namespace twite::testing {
namespace {

using tflite::InterpreterBuilder;
using Builder = FileFixture;
using DefaultDelegates = FileFixture;

int count_lines(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

TEST_F(Builder, B1_FailureLeavesTheOutputNull) {
  add_chain({"AddOne"});
  EXPECT_EQ(InterpreterBuilder(*load(), resolver)(nullptr), kTfLiteError);

  ASSERT_OK(build());
  EXPECT_EQ(InterpreterBuilder(nullptr, resolver, &reporter)(&interpreter), kTfLiteError);
  EXPECT_EQ(interpreter, nullptr);

  ASSERT_OK(build());
  file.model().version = 2;
  EXPECT_EQ(build(), kTfLiteError);
  EXPECT_EQ(interpreter, nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("schema version 2"));
}

TEST_F(Builder, B2_BuildsIndependentInterpretersWithTheSameDelegates) {
  add_chain({"AddOne", "AddOne"});
  first.claims = {1};
  InterpreterBuilder builder(*load(), resolver);
  builder.AddDelegate(first.get());
  std::unique_ptr<tflite::Interpreter> other;
  ASSERT_OK(builder(&interpreter));
  ASSERT_OK(builder(&other));
  EXPECT_EQ(first.live_kernels, 2);
  ASSERT_OK(other->ResizeInputTensor(0, {5}));
  other.reset();
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(0), ElementsAre(kDelegated, kDelegated));
}

TEST_F(Builder, B3_B4_ThreadCountsAreCheckedAndPersist) {
  add_chain({"AddOne"});
  InterpreterBuilder builder(*load(), resolver);
  const auto threads = [&] {
    EXPECT_OK(builder(&interpreter));
    return interpreter->primary_subgraph().context()->recommended_num_threads;
  };
  EXPECT_EQ(threads(), -1);
  EXPECT_OK(builder.SetNumThreads(0));
  EXPECT_EQ(threads(), 1);
  EXPECT_OK(builder(&interpreter, 3));
  EXPECT_EQ(threads(), 3);
  EXPECT_EQ(builder.SetNumThreads(-2), kTfLiteError);
  EXPECT_EQ(builder(&interpreter, -2), kTfLiteError);
  EXPECT_EQ(interpreter, nullptr);
  EXPECT_EQ(threads(), 3);
}

TEST_F(Builder, B5_B10_EachInitRunsDuringTheBuildAndSeesTheThreadCount) {
  static List seen;
  seen.clear();
  TfLiteRegistration spy = *add_one_registration();
  spy.init = [](TfLiteContext* context, const char*, size_t) -> void* {
    seen.push_back(context->recommended_num_threads);
    return nullptr;
  };
  resolver.AddCustom("Spy", &spy);
  add_chain({"Spy"});
  file.begin_subgraph();
  add_chain({"Spy"});
  ASSERT_OK(InterpreterBuilder(*load(), resolver)(&interpreter, 4));
  EXPECT_THAT(seen, ElementsAre(4, 4));
  EXPECT_EQ(interpreter->input_tensor(0)->data.data, nullptr);
}

TEST_F(Builder, B6_OneMessageListsEveryMissingOperator) {
  resolver.AddBuiltin(tflite::BuiltinOperator_ABS, add_one_registration());
  add_chain({"Mystery"});
  file.op(tflite::BuiltinOperator_ABS, {0}, {}, 7);
  file.op(tflite::BuiltinOperator_COS, {0}, {});
  EXPECT_EQ(build(), kTfLiteError);
  const std::string message = reporter.take();
  EXPECT_THAT(message, HasSubstr("Didn't find op for builtin opcode 'ABS' version '7'."));
  EXPECT_THAT(message, HasSubstr("Didn't find op for builtin opcode 'COS' version '1'."));
  EXPECT_THAT(message, HasSubstr("Encountered unresolved custom op: Mystery"));
  EXPECT_EQ(count_lines(message), 1);
}

TEST_F(Builder, B7_AnUnknownCustomOperatorWaitsForADelegate) {
  add_chain({"Mystery"});
  file.model().operator_codes[0]->version = 5;
  ASSERT_OK(build());
  const TfLiteRegistration& placeholder = interpreter->node_and_registration(0)->second;
  EXPECT_EQ(placeholder.builtin_code, tflite::BuiltinOperator_CUSTOM);
  EXPECT_STREQ(placeholder.custom_name, "Mystery");
  EXPECT_EQ(placeholder.version, 1);
  EXPECT_EQ(placeholder.prepare, nullptr);
  EXPECT_EQ(interpreter->AllocateTensors(), kTfLiteUnresolvedOps);
  EXPECT_THAT(reporter.take(), HasSubstr("Encountered unresolved custom op: Mystery"));

  ASSERT_OK(interpreter->ModifyGraphWithDelegate(first.get()));
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(0), ElementsAre(kDelegated, kDelegated));
}

TEST_F(Builder, B7_FlexAndEdgeTpuOperatorsAreExplained) {
  add_chain({"FlexErf", "edgetpu-custom-op"});
  file.begin_subgraph();
  add_chain({"FlexRoll"});
  ASSERT_OK(build());
  EXPECT_EQ(interpreter->AllocateTensors(), kTfLiteUnresolvedOps);
  const std::string message = reporter.take();
  for (const char* part : {"op: FlexErf", "op: FlexRoll", "op: edgetpu-custom-op", "SELECT_TF_OPS",
                           "compiled for the Edge TPU"}) {
    EXPECT_THAT(message, HasSubstr(part));
  }
  EXPECT_EQ(count_lines(message), 1);
}

TEST_F(Builder, B9_IndicesAreThoseOfTheFile) {
  const int unused = file.tensor(kTfLiteInt8, {3}, "unused");
  add_chain({"AddOne", "AddOne"});
  ASSERT_OK(build());
  EXPECT_STREQ(interpreter->tensor(unused)->name, "unused");
  EXPECT_THAT(list_of(interpreter->node_and_registration(1)->first.inputs), ElementsAre(2));
  int index = 0;
  ASSERT_OK(interpreter->AddTensors(1, &index));
  EXPECT_EQ(index, 4);
  ASSERT_OK(interpreter->AddNodeWithParameters({3}, {4}, nullptr, 0, nullptr,
                                               add_one_registration(), &index));
  EXPECT_EQ(index, 2);
}

TEST_F(Builder, B11_ANullDelegateIsReportedAndIgnored) {
  add_chain({"AddOne"});
  InterpreterBuilder builder(*load(), resolver);
  builder.AddDelegate(static_cast<TfLiteDelegate*>(nullptr));
  EXPECT_THAT(reporter.take(), HasSubstr("null delegate"));
  EXPECT_OK(builder(&interpreter));
}

TEST_F(Builder, B12_AddedDelegatesApplyInOrderBeforeTheDefaultOnes) {
  FakeDelegate by_default(kDynamic, List{2});
  resolver.add_default(by_default.get());
  add_chain({"AddOne", "AddOne", "AddOne"});
  first.claims = {1};
  second.claims = {0};
  InterpreterBuilder builder(*load(), resolver);
  builder.AddDelegate(first.get());
  builder.AddDelegate(second.get());
  std::unique_ptr<tflite::Interpreter> built;
  ASSERT_OK(builder(&built));
  ASSERT_OK(built->AllocateTensors());
  EXPECT_EQ(built->node_and_registration(3)->first.delegate, first.get());
  EXPECT_EQ(built->node_and_registration(4)->first.delegate, second.get());
  EXPECT_EQ(built->node_and_registration(5)->first.delegate, by_default.get());
}

TEST_F(Builder, B13_ADelegatesFailureDiscardsTheInterpreter) {
  add_chain({"AddOne"});
  InterpreterBuilder builder(*load(), resolver);
  builder.AddDelegate(first.get());
  first.prepare = [](TfLiteContext*) { return kTfLiteError; };
  EXPECT_EQ(builder(&interpreter), kTfLiteDelegateError);
  EXPECT_EQ(interpreter, nullptr);

  first.prepare = [](TfLiteContext*) { return kTfLiteOk; };
  first.get()->flags = kTfLiteDelegateFlagsHintFullyDelegatedToSingleDelegate;
  EXPECT_EQ(builder(&interpreter), kTfLiteApplicationError);
  EXPECT_EQ(interpreter, nullptr);
}

TEST_F(Builder, K2_X1_AFailedInitFailsTheBuildAndIsNotFreed) {
  TfLiteRegistration failing = {};
  failing.init = [](TfLiteContext*, const char*, size_t) { return TfLiteKernelInitFailed(); };
  failing.free = [](TfLiteContext*, void*) { ADD_FAILURE() << "freed"; };
  resolver.AddCustom("Failing", &failing);
  add_chain({"AddOne", "Failing"});
  EXPECT_EQ(build(), kTfLiteError);
  EXPECT_THAT(reporter.take(), HasSubstr("Node number 1 (Failing) failed to initialize."));
}

TEST_F(Builder, K1_InitReceivesCustomOptionsOrBuiltinData) {
  static std::vector<std::pair<const char*, size_t>> seen;
  seen.clear();
  TfLiteRegistration spy = {};
  spy.init = [](TfLiteContext*, const char* data, size_t length) -> void* {
    seen.emplace_back(data, length);
    return &seen;
  };
  resolver.AddCustom("Spy", &spy);
  resolver.AddBuiltin(tflite::BuiltinOperator_ADD, &spy);
  file.custom_op("Spy", {file.input(kTfLiteFloat32, {})}, {}, "abc");
  file.custom_op("Spy", {}, {});
  file.op(tflite::BuiltinOperator_ADD, {}, {}, tflite::AddOptionsT());
  ASSERT_OK(build());
  ASSERT_EQ(seen.size(), 3);
  const auto node = [&](int index) { return interpreter->node_and_registration(index)->first; };
  EXPECT_EQ(std::string(seen[0].first, seen[0].second), "abc");
  EXPECT_EQ(node(0).custom_initial_data, seen[0].first);
  EXPECT_EQ(node(0).custom_initial_data_size, 3);
  EXPECT_EQ(node(0).user_data, &seen);
  EXPECT_TRUE(seen[1].first == nullptr && seen[1].second == 0);
  ASSERT_NE(node(2).builtin_data, nullptr);
  EXPECT_TRUE(seen[2].first == node(2).builtin_data && seen[2].second == 0);
}

TEST_F(Builder, L1_ConstantsPointIntoTheModel) {
  const int constant = file.constant<float>({2}, {1, 2});
  const auto model = load();
  ASSERT_OK(InterpreterBuilder(*model, resolver)(&interpreter));
  const char* base = static_cast<const char*>(model->allocation()->base());
  const TfLiteTensor& tensor = *interpreter->tensor(constant);
  EXPECT_TRUE(tensor.data.raw > base && tensor.data.raw < base + model->allocation()->bytes());
  EXPECT_EQ(tensor.allocation, model->allocation());
  EXPECT_EQ(interpreter->error_reporter(), &reporter);
}

TEST_F(Builder, L3_TheInterpreterOutlivesResolverAndBuilder) {
  add_chain({"AddOne"});
  auto temporary = std::make_unique<OpenResolver>();
  temporary->add_default(first.get());
  ASSERT_OK(InterpreterBuilder(*load(), *temporary)(&interpreter));
  temporary.reset();
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(run(0), ElementsAre(kDelegated, kDelegated));
}

TEST_F(Builder, L8_InterpretersShareAModelAndAResolverAcrossThreads) {
  add_chain({"AddOne", "AddOne"});
  const auto model = load();
  std::vector<float> answers(4);
  std::vector<std::thread> threads;
  threads.reserve(answers.size());
  for (int i = 0; i < answers.size(); ++i) {
    threads.emplace_back([&, i] {
      std::unique_ptr<tflite::Interpreter> own;
      ASSERT_OK(InterpreterBuilder(*model, resolver)(&own));
      ASSERT_OK(own->AllocateTensors());
      fill(*own->input_tensor(0), static_cast<float>(i));
      for (int round = 0; round < 200; ++round) ASSERT_OK(own->Invoke());
      answers[i] = own->typed_output_tensor<float>(0)[0];
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(answers, ElementsAre(2, 3, 4, 5));
}

TEST_F(Builder, KernelsReadTheModelsMetadata) {
  add_chain({});
  file.metadata("note", "hello");
  ASSERT_OK(build());
  const TfLiteContext* context = interpreter->primary_subgraph().context();
  const char* data = nullptr;
  size_t bytes = 0;
  ASSERT_OK(context->GetModelMetadata(context, "note", &data, &bytes));
  EXPECT_EQ(std::string(data, bytes), "hello");
  EXPECT_EQ(context->GetModelMetadata(context, "other", &data, &bytes), kTfLiteError);
}

TEST_F(DefaultDelegates, B14_AreMadeOnceAtTheFirstAllocationWithTheCurrentThreadCount) {
  first.claims = {0};
  resolver.add_default(first.get());
  add_chain({"AddOne", "AddOne"});
  ASSERT_OK(build());
  ASSERT_OK(interpreter->SetNumThreads(3));
  EXPECT_THAT(*resolver.creations, IsEmpty());
  ASSERT_OK(interpreter->AllocateTensors());
  ASSERT_OK(interpreter->ResizeInputTensor(0, {1}));
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(*resolver.creations, ElementsAre(3));
  EXPECT_THAT(run(0), ElementsAre(kDelegated + 1));
}

TEST_F(DefaultDelegates, B14_AreAppliedForASignatureRunner) {
  resolver.add_default(first.get());
  add_chain({"AddOne"});
  ASSERT_OK(build());
  ASSERT_NE(interpreter->GetSignatureRunner(nullptr), nullptr);
  EXPECT_EQ(first.live_kernels, 1);
}

TEST_F(DefaultDelegates, B15_AreSkippedWhileThePrimarySubgraphIsFullyDelegated) {
  resolver.add_default(second.get());
  add_chain({"AddOne"});
  ASSERT_OK(build());
  first.get()->flags = kStatic;
  ASSERT_OK(interpreter->ModifyGraphWithDelegate(first.get()));
  ASSERT_OK(interpreter->AllocateTensors());
  ASSERT_OK(interpreter->ResizeInputTensor(0, {3}));
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_THAT(*resolver.creations, IsEmpty());

  first.claims = List();
  ASSERT_OK(interpreter->ResizeInputTensor(0, {4}));
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_EQ(second.live_kernels, 1);
}

TEST_F(DefaultDelegates, R11_B16_NullIsSkippedAndARecoverableFailureEndsTheList) {
  for (TfLiteDelegate* delegate :
       {static_cast<TfLiteDelegate*>(nullptr), first.get(), second.get()}) {
    resolver.add_default(delegate);
  }
  first.prepare = [](TfLiteContext*) { return kTfLiteError; };
  add_chain({"AddOne"});
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_EQ(resolver.creations->size(), 2);
  EXPECT_THAT(run(0), ElementsAre(1, 1));
}

TEST_F(DefaultDelegates, B16_AnyOtherFailureIsAnError) {
  const TfLiteRegistration failing = {
      .prepare = [](TfLiteContext*, TfLiteNode*) { return kTfLiteCancelled; }};
  resolver.AddCustom("Failing", &failing);
  first.get()->flags = kStatic;
  resolver.add_default(first.get());
  add_chain({"Failing"});
  ASSERT_OK(build());
  EXPECT_EQ(interpreter->AllocateTensors(), kTfLiteError);
}

TEST_F(DefaultDelegates, B17_ServeModelsWithoutFloatTensors) {
  resolver.add_default(first.get());
  file.custom_op("AddOne", {file.input(kTfLiteInt8, {4})}, {file.output(kTfLiteInt8, {4})});
  ASSERT_OK(build());
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_EQ(first.live_kernels, 1);
}

TEST_F(DefaultDelegates, R11_R12_OpaqueCreatorsFollowTheClassicOnesAndAreOwned) {
  static int deleted;
  deleted = 0;
  int threads = 0;
  resolver.opaque_delegate_creators_.emplace_back([&](int num_threads) {
    threads = num_threads;
    return tflite::OpResolver::TfLiteOpaqueDelegatePtr(second.get(),
                                                       [](TfLiteDelegate*) { ++deleted; });
  });
  resolver.add_default(first.get());
  first.claims = {1};
  second.claims = {0};
  add_chain({"AddOne", "AddOne"});
  ASSERT_OK(InterpreterBuilder(*load(), resolver)(&interpreter, 2));
  ASSERT_OK(interpreter->AllocateTensors());
  EXPECT_EQ(threads, 2);
  EXPECT_THAT(interpreter->execution_plan(), ElementsAre(3, 2));
  EXPECT_EQ(deleted, 0);
  interpreter.reset();
  EXPECT_EQ(deleted, 1);
}

}  // namespace
}  // namespace twite::testing
