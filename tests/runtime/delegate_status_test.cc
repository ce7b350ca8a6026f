// The state in which applying, failing and resizing leave a delegated graph.
#include "fake_delegate.h"
#include "runtime/missing_operators.h"
#include "tensorflow/lite/delegates/interpreter_utils.h"

namespace twite::testing {
namespace {

using tflite::delegates::InterpreterUtils;

constexpr int64_t kTakesAll = kTfLiteDelegateFlagsHintFullyDelegatedToSingleDelegate;

TfLiteStatus fail(TfLiteContext* /*context*/) { return kTfLiteError; }

bool is_frozen(Net& net) {
  const TfLiteRegistration idle = {.invoke = [](TfLiteContext*, TfLiteNode*) { return kTfLiteOk; }};
  return net->AddNodeWithParameters({}, {}, nullptr, 0, nullptr, &idle) != kTfLiteOk;
}

void add_unresolved_node(Net& net) {
  const TfLiteRegistration placeholder = unresolved_placeholder("Mystery");
  ASSERT_OK(net->AddNodeWithParameters({0}, {}, nullptr, 0, nullptr, &placeholder));
}

TEST(DelegateFlags, D11_D12_D17_AStaticDelegateSeesFinalShapesAndFreezesTheGraph) {
  FakeDelegate delegate;
  Net net(2);
  ASSERT_OK(net->ResizeInputTensor(0, {3}));
  List seen;
  delegate.prepare = [&](TfLiteContext*) {
    seen = net.dims(2);
    return kTfLiteOk;
  };
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(seen, ElementsAre(3));
  EXPECT_THAT(net.run(0), ElementsAre(2, 2, 2));
  EXPECT_TRUE(is_frozen(net));
}

TEST(DelegateFlags, D11_D23_AnOperatorThatFailsToPrepareEndsTheCall) {
  FakeDelegate delegate;
  Net net(1);
  net[0].prepare = returning(kTfLiteError);
  EXPECT_EQ(net->ModifyGraphWithDelegate(delegate.get()), kTfLiteError);
  EXPECT_THAT(delegate.prepared_subgraphs, IsEmpty());
}

TEST(DelegateFlags, D13_ADynamicDelegateKeepsTheState) {
  FakeDelegate early(kDynamic, List{0});
  FakeDelegate later(kDynamic, List{1});
  FakeDelegate freezing(kStatic, List());
  FakeDelegate last(kDynamic, List{2});
  Net net(3);
  ASSERT_OK(net->ModifyGraphWithDelegate(early.get()));
  EXPECT_THAT(net.log, IsEmpty());
  EXPECT_EQ(net->Invoke(), kTfLiteError);

  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->ModifyGraphWithDelegate(later.get()));
  EXPECT_THAT(net.run(0), Each(kDelegated + 1));
  EXPECT_OK(net->Invoke());

  ASSERT_OK(net->ModifyGraphWithDelegate(freezing.get()));
  ASSERT_OK(net->ModifyGraphWithDelegate(last.get()));
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated, kDelegated));
  EXPECT_TRUE(is_frozen(net));
}

TEST(DelegateFlags, D14_TheRuntimeCanPropagateShapesThroughAGroup) {
  FakeDelegate delegate(kDynamic | kTfLiteDelegateFlagsRequirePropagatedShapes, List{1, 2});
  delegate.kernel_prepare = returning(kTfLiteOk);
  Net net(3);
  net[0].make_dynamic();
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(3), ElementsAre(kDelegated, kDelegated, kDelegated));
  EXPECT_THAT(net.run(1), ElementsAre(kDelegated));
  EXPECT_EQ(net[2].invokes, 0);
}

TEST(DelegateFlags, D16_TheHintSkipsPreparationAndAllocation) {
  FakeDelegate delegate(kTakesAll);
  Net net(2);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(net.log, IsEmpty());
  EXPECT_EQ(net.data(0), nullptr);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated, kDelegated));
}

TEST(DelegateStatus, D18_X5_AFailureRemovesAllDelegatesFromAllSubgraphs) {
  for (const std::string cause : {"null", "Prepare", "kernel"}) {
    SCOPED_TRACE(cause);
    FakeDelegate earlier(kDynamic, List{0});
    FakeDelegate failing(kStatic, List{1});
    FakeDelegate next;
    if (cause == "Prepare") failing.prepare = fail;
    if (cause == "kernel") failing.kernel_prepare = returning(kTfLiteError);
    Net net(2);
    tflite::Subgraph& other = *net->subgraph(net.add_subgraph(2, {0}, {1}));
    net.add_node({0}, {1});
    ASSERT_OK(net->ModifyGraphWithDelegate(earlier.get()));
    EXPECT_EQ(net->ModifyGraphWithDelegate(cause == "null" ? nullptr : failing.get()),
              kTfLiteDelegateError);
    EXPECT_EQ(earlier.live_kernels + failing.live_kernels, 0);
    EXPECT_EQ(net->nodes_size(), 2);
    EXPECT_THAT(net.run(0), ElementsAre(2, 2));
    EXPECT_THAT(other.execution_plan(), ElementsAre(0));
    EXPECT_OK(other.Invoke());
    EXPECT_OK(net->ModifyGraphWithDelegate(next.get()));
  }
}

TEST(DelegateStatus, D18_ANodeAddedAfterADelegateSurvivesItsRemoval) {
  FakeDelegate delegate(kDynamic);
  FakeDelegate failing(kDynamic);
  failing.prepare = fail;
  Net net(3, {0}, {1});
  net.add_node({0}, {1});
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  net.add_node({1}, {2});
  ASSERT_OK(net->SetOutputs({2}));
  EXPECT_EQ(net->ModifyGraphWithDelegate(failing.get()), kTfLiteDelegateError);
  EXPECT_EQ(delegate.live_kernels, 0);
  EXPECT_THAT(net.run(0), ElementsAre(2, 2));
}

TEST(DelegateStatus, D19_AStaticDelegateDeclinesASubgraphWithDynamicTensors) {
  FakeDelegate earlier(kDynamic, List{0});
  FakeDelegate delegate(kStatic, List{1});
  Net net(2);
  tflite::Subgraph& other = *net->subgraph(net.add_subgraph(3, {0}, {2}));
  net.add_node({0}, {1});
  net.add_node({1}, {2}).make_dynamic();
  ASSERT_OK(net->ModifyGraphWithDelegate(earlier.get()));
  EXPECT_EQ(net->ModifyGraphWithDelegate(delegate.get()), kTfLiteApplicationError);
  EXPECT_THAT(net.errors(), HasSubstr("only supports static-sized tensors"));
  EXPECT_THAT(delegate.prepared_subgraphs, ElementsAre(0));
  EXPECT_EQ(earlier.live_kernels, 2);
  EXPECT_EQ(delegate.live_kernels, 1);
  EXPECT_OK(other.Invoke());
}

TEST(DelegateStatus, D20_ADynamicDelegateMayNotThawAFrozenGraph) {
  FakeDelegate earlier(kStatic, List{0});
  FakeDelegate delegate(kDynamic, List{1});
  Kernel dynamic;
  dynamic.make_dynamic();
  delegate.kernel_prepare = dynamic.prepare;
  Net net(2);
  ASSERT_OK(net->ModifyGraphWithDelegate(earlier.get()));
  EXPECT_EQ(net->ModifyGraphWithDelegate(delegate.get()), kTfLiteApplicationError);
  EXPECT_EQ(earlier.live_kernels + delegate.live_kernels, 0);
  EXPECT_EQ(net->tensor(2)->allocation_type, kTfLiteArenaRw);
  EXPECT_THAT(net.run(0), ElementsAre(2, 2));
}

TEST(DelegateStatus, D21_AFalseHintOrABadListRollsNothingBack) {
  FakeDelegate delegate(kTakesAll, List{0});
  Net net(2);
  for (const List& subgraphs : {List(), List{0, 1}, List{-1}}) {
    EXPECT_EQ(net->ModifyGraphWithDelegate(delegate.get(), subgraphs), kTfLiteApplicationError);
  }
  EXPECT_THAT(delegate.prepared_subgraphs, IsEmpty());
  EXPECT_EQ(net->ModifyGraphWithDelegate(delegate.get()), kTfLiteApplicationError);
  EXPECT_THAT(net->execution_plan(), ElementsAre(2, 1));
}

TEST(DelegateStatus, D22_AnUnresolvedOperatorNeedsADynamicDelegateFirst) {
  FakeDelegate fixed(kStatic, List{0});
  FakeDelegate failing(kDynamic);
  FakeDelegate taker(kDynamic, List{1});
  failing.prepare = fail;
  Net net(1);
  add_unresolved_node(net);
  EXPECT_EQ(net->ModifyGraphWithDelegate(fixed.get()), kTfLiteUnresolvedOps);
  EXPECT_EQ(net->ModifyGraphWithDelegate(failing.get()), kTfLiteUnresolvedOps);
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  ASSERT_OK(net->ModifyGraphWithDelegate(taker.get()));
  ASSERT_OK(net->ModifyGraphWithDelegate(fixed.get()));
  EXPECT_OK(net->Invoke());
}

TEST(DelegateStatus, D23_AFailedRollbackIsAnError) {
  FakeDelegate failing(kDynamic);
  failing.prepare = fail;
  Net net(1);
  net[0].prepare = returning(kTfLiteApplicationError);
  EXPECT_EQ(net->ModifyGraphWithDelegate(failing.get()), kTfLiteError);
}

TEST(DelegateStatus, D25_D26_FallbackRestoresTheInputsAndRunsWithoutDelegates) {
  FakeDelegate delegate;
  delegate.kernel_invoke = [](TfLiteContext* context, TfLiteNode* node) {
    fill(input_of(context, node), -1);
    return kTfLiteDelegateError;
  };
  Net net(2);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  EXPECT_EQ(delegate.live_kernels, 1);

  fill(*net->tensor(0), 5);
  EXPECT_EQ(InterpreterUtils::InvokeWithCPUFallback(net.interpreter.get()), kTfLiteDelegateError);
  EXPECT_THAT(values_of(*net->tensor(2)), ElementsAre(7, 7));
  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_OK(InterpreterUtils::InvokeWithCPUFallback(net.interpreter.get()));
  EXPECT_EQ(delegate.live_kernels, 0);
}

TEST(DelegateStatus, D26_ThereIsNoRetryWithoutDelegatesOrAfterCancellation) {
  FakeDelegate delegate;
  Net net(1);
  net[0].invoke = returning(kTfLiteError);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(InterpreterUtils::InvokeWithCPUFallback(net.interpreter.get()), kTfLiteError);
  EXPECT_EQ(net[0].invokes, 1);

  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  delegate.kernel_invoke = returning(kTfLiteCancelled);
  EXPECT_EQ(InterpreterUtils::InvokeWithCPUFallback(net.interpreter.get()), kTfLiteCancelled);
  net->SetCancellationFunction(nullptr, [](void*) { return true; });
  EXPECT_EQ(InterpreterUtils::InvokeWithCPUFallback(net.interpreter.get()), kTfLiteError);
  EXPECT_EQ(delegate.live_kernels, 1);
}

TEST(DelegateResizing, D27_D28_AFrozenGraphUndoesItsDelegatesAndAppliesThemAgain) {
  FakeDelegate dynamic(kDynamic, List{1});
  FakeDelegate fixed(kStatic, List{0});
  FakeDelegate extra(kDynamic, List());
  Net net(2);
  ASSERT_OK(net->ModifyGraphWithDelegate(dynamic.get()));
  ASSERT_OK(net->ModifyGraphWithDelegate(fixed.get()));
  ASSERT_OK(net->ResizeInputTensor(0, {2}));
  EXPECT_EQ(fixed.live_kernels, 1);

  ASSERT_OK(net->ResizeInputTensor(0, {5}));
  ASSERT_OK(net->ResizeInputTensor(0, {3}));
  EXPECT_EQ(dynamic.live_kernels + fixed.live_kernels, 0);
  EXPECT_THAT(net->execution_plan(), ElementsAre(0, 1));
  EXPECT_EQ(net->nodes_size(), 2);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net->execution_plan(), ElementsAre(3, 2));
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated, kDelegated, kDelegated));

  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  ASSERT_OK(net->ModifyGraphWithDelegate(extra.get()));
  EXPECT_EQ(dynamic.prepared_subgraphs.size(), 3);
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated));
}

TEST(DelegateResizing, D28_AFailureToApplyAgainIsReturned) {
  FakeDelegate delegate;
  Net net(1);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  delegate.prepare = fail;
  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  EXPECT_EQ(net->AllocateTensors(), kTfLiteDelegateError);
  EXPECT_THAT(net.run(0), ElementsAre(1));
  EXPECT_OK(net->AllocateTensors());
}

TEST(DelegateResizing, D28_DelegatesOutlastAShapeThatTheGraphRefuses) {
  FakeDelegate delegate;
  Net net(1);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  net[0].prepare = returning(kTfLiteError);
  ASSERT_OK(net->ResizeInputTensor(0, {7}));
  EXPECT_EQ(net->AllocateTensors(), kTfLiteError);
  net[0].prepare = copy_shape;
  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated));
}

TEST(DelegateResizing, D29_DynamicDelegatesAreOnlyPreparedAgain) {
  FakeDelegate delegate(kDynamic);
  Net net(2);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(delegate.groups.size(), 1);
  EXPECT_EQ(delegate.kernel_prepares, 2);
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated));
}

TEST(DelegateResizing, D30_UndoingRestoresRewiredInputs) {
  FakeDelegate delegate(kStatic, List{1});
  Net net(2);
  delegate.prepare = [&](TfLiteContext* context) {
    net->node_and_registration(1)->first.inputs->data[0] = 0;
    return delegate.claim(context);
  };
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(delegate.groups, ElementsAre(GroupSeen{{1}, {0}, {2}}));
  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  EXPECT_THAT(list_of(net->node_and_registration(1)->first.inputs), ElementsAre(1));
}

}  // namespace
}  // namespace twite::testing
