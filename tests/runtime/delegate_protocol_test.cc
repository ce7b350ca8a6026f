// What a delegate sees and does in its Prepare.
#include "fake_delegate.h"
#include "runtime/operator.h"
#include "runtime/services.h"
#include "tensorflow/lite/builtin_ops.h"

namespace twite::testing {
namespace {

// Nodes 0 and 1 read the input, node 2 follows 0, and node 3 joins 1 and 2.
void add_diamond(Net& net) {
  net.add_node({0}, {1});
  net.add_node({0}, {2});
  net.add_node({1}, {3});
  net.add_node({2, 3}, {4});
}

std::vector<List> nodes_of_groups(const FakeDelegate& delegate) {
  std::vector<List> nodes;
  nodes.reserve(delegate.groups.size());
  for (const GroupSeen& group : delegate.groups) nodes.push_back(group.nodes);
  return nodes;
}

TEST(Partitioning, D1_SubgraphsAreOfferedInOrderUnlessSkipped) {
  FakeDelegate delegate;
  FakeDelegate failing(kDynamic);
  Net net(1);
  for (int i = 1; i < 5; ++i) net.add_subgraph(0, {}, {});
  net->subgraph(1)->SetName("VALIDATION:accuracy");
  EXPECT_EQ(net->subgraph(1)->MarkSubgraphAsDelegationSkippable(0), kTfLiteError);
  delegate.prepare = [](TfLiteContext* context) {
    return subgraph_of(context).MarkSubgraphAsDelegationSkippable(3);
  };
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(delegate.prepared_subgraphs, ElementsAre(0, 2, 4));
  EXPECT_TRUE(net->subgraph(3)->IsDelegationSkippable());

  failing.prepare = [&](TfLiteContext* context) {
    return context == net->subgraph(2)->context() ? kTfLiteError : kTfLiteOk;
  };
  EXPECT_EQ(net->ModifyGraphWithDelegate(failing.get(), {4, 2, 0, 0}), kTfLiteDelegateError);
  EXPECT_THAT(failing.prepared_subgraphs, ElementsAre(0, 2));
}

// How many of the six functions for delegates succeed.
int count_working_functions(TfLiteContext* context, TfLiteDelegate* delegate) {
  const auto none = array_of({});
  TfLiteIntArray* plan = nullptr;
  TfLiteNode* node = nullptr;
  TfLiteRegistration* registration = nullptr;
  TfLiteDelegateParams* groups = nullptr;
  TfLiteContext* acquired = nullptr;
  int count = 0;
  const std::vector<TfLiteStatus> statuses = {
      context->GetExecutionPlan(context, &plan),
      context->GetNodeAndRegistration(context, 0, &node, &registration),
      context->ReplaceNodeSubsetsWithDelegateKernels(context, {}, none.get(), delegate),
      context->PreviewDelegatePartitioning(context, none.get(), &groups, &count),
      context->AcquireSubgraphContext(context, 0, &acquired),
      context->ReleaseSubgraphContext(context, 0)};
  return std::count(statuses.begin(), statuses.end(), kTfLiteOk);
}

TEST(Partitioning, D2_DelegateFunctionsWorkOnlyDuringPrepareOrWhenAcquired) {
  FakeDelegate delegate;
  Net net(1);
  TfLiteContext* other = net->subgraph(net.add_subgraph(2, {0}, {1}))->context();
  net.add_node({0}, {1});
  delegate.prepare = [&](TfLiteContext* context) {
    EXPECT_EQ(count_working_functions(context, delegate.get()), 6);
    EXPECT_EQ(count_working_functions(other, delegate.get()), 0);
    TfLiteContext* acquired = nullptr;
    EXPECT_EQ(context->AcquireSubgraphContext(context, 2, &acquired), kTfLiteError);
    EXPECT_OK(context->AcquireSubgraphContext(context, 1, &acquired));
    EXPECT_EQ(acquired, other);
    EXPECT_EQ(count_working_functions(other, delegate.get()), 6);
    EXPECT_OK(context->ReleaseSubgraphContext(context, 1));
    EXPECT_OK(context->ReleaseSubgraphContext(context, 0));  // Its own, which it never acquired.
    EXPECT_EQ(count_working_functions(other, delegate.get()), 0);
    return delegate.claim(context);
  };
  delegate.kernel_prepare =
      before([&](TfLiteContext* context,
                 TfLiteNode*) { EXPECT_EQ(count_working_functions(context, delegate.get()), 0); },
             copy_shape);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get(), {0}));
  EXPECT_EQ(delegate.kernel_prepares, 1);
  EXPECT_THAT(net.errors(), HasSubstr("GetExecutionPlan may be called only while a delegate"));
}

TEST(Partitioning, D3_APreviewChangesNothing) {
  FakeDelegate delegate;
  Net net(3);
  std::vector<GroupSeen> seen;
  delegate.prepare = [&](TfLiteContext* context) {
    TfLiteDelegateParams* groups = nullptr;
    int count = 0;
    EXPECT_OK(
        context->PreviewDelegatePartitioning(context, array_of({0, 2}).get(), &groups, &count));
    for (const TfLiteDelegateParams& group : std::vector(groups, groups + count)) {
      EXPECT_EQ(group.delegate, nullptr);
      seen.push_back({list_of(group.nodes_to_replace), list_of(group.input_tensors),
                      list_of(group.output_tensors)});
    }
    EXPECT_OK(
        context->PreviewDelegatePartitioning(context, groups[1].nodes_to_replace, &groups, &count));
    EXPECT_EQ(count, 1);
    return kTfLiteOk;
  };
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(seen, ElementsAre(GroupSeen{{0}, {0}, {1}}, GroupSeen{{2}, {2}, {3}}));
  EXPECT_THAT(net->execution_plan(), ElementsAre(0, 1, 2));
  EXPECT_EQ(net->nodes_size(), 3);
}

TEST(Partitioning, D4_D7_NodesAreReorderedIntoGroupsThatBecomeNewNodes) {
  FakeDelegate delegate(kStatic, List{2, 0});
  Net net(5, {0}, {4});
  add_diamond(net);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(delegate.groups, ElementsAre(GroupSeen{{0, 2}, {0}, {3}}));
  EXPECT_THAT(net->execution_plan(), ElementsAre(4, 1, 3));
  EXPECT_EQ(net->nodes_size(), 5);
  EXPECT_EQ(net->node_and_registration(4)->second.builtin_code, kTfLiteBuiltinDelegate);
  EXPECT_EQ(net->node_and_registration(2)->first.user_data, &net[2]);
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated + 2, kDelegated + 2));
}

TEST(Partitioning, D5_NodesWithSideEffectsKeepTheirOrder) {
  const auto count_groups = [](int code, TfLiteType type, bool is_variable) {
    FakeDelegate delegate(kDynamic, List{0, 2});
    Net net(1, {}, {});
    net.define(0, type, {}, is_variable);
    for (int i = 0; i < 3; ++i) net.add_node({0}, {}, code);
    EXPECT_OK(net->ModifyGraphWithDelegate(delegate.get()));
    return delegate.groups.size();
  };
  EXPECT_EQ(count_groups(kTfLiteBuiltinAdd, kTfLiteFloat32, false), 1);
  EXPECT_EQ(count_groups(kTfLiteBuiltinAdd, kTfLiteResource, false), 2);
  EXPECT_EQ(count_groups(kTfLiteBuiltinAdd, kTfLiteFloat32, true), 2);
  for (const int code : {kTfLiteBuiltinIf, kTfLiteBuiltinWhile, kTfLiteBuiltinCallOnce}) {
    EXPECT_EQ(count_groups(code, kTfLiteFloat32, false), 2);
  }
}

TEST(Partitioning, D6_OptionsMakeGroupsConsecutiveOrSingle) {
  using Options = tflite::InterpreterOptions;
  const auto groups_with = [](void (Options::*set)(bool)) {
    FakeDelegate delegate(kStatic, List{0, 2, 3});
    Net net(5, {0}, {4});
    add_diamond(net);
    Options options;
    (options.*set)(true);
    net->ApplyOptions(&options);
    EXPECT_OK(net->ModifyGraphWithDelegate(delegate.get()));
    return nodes_of_groups(delegate);
  };
  EXPECT_THAT(groups_with(&Options::SetCacheConstantCastOp), ElementsAre(List{0, 2}, List{3}));
  EXPECT_THAT(groups_with(&Options::SetDisableDelegateClustering),
              ElementsAre(List{0}, List{2, 3}));
  for (const auto set : {&Options::SetDisableDelegateNodeFusion, &Options::SetPreserveAllTensors}) {
    EXPECT_THAT(groups_with(set), ElementsAre(List{0}, List{2}, List{3}));
  }
}

TEST(Partitioning, D8_D9_TheNewNodeHasTheGroupsBoundary) {
  FakeDelegate delegate(kStatic, List{0, 1});
  Net net(7, {1}, {6, 3});
  net.make_constant(0);
  net.add_node({1, -1, 0, 1}, {4, 3});
  net.add_node({4, 0}, {2, 5});
  net.add_node({2}, {6});
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(delegate.groups, ElementsAre(GroupSeen{{0, 1}, {0, 1}, {2, 3}}));
  const TfLiteNode& node = net->node_and_registration(3)->first;
  EXPECT_THAT(list_of(node.inputs), ElementsAre(0, 1));
  EXPECT_THAT(list_of(node.outputs), ElementsAre(2, 3));
  EXPECT_THAT(list_of(static_cast<TfLiteDelegateParams*>(node.builtin_data)->nodes_to_replace),
              ElementsAre(0, 1));
  EXPECT_EQ(node.delegate, delegate.get());
  EXPECT_EQ(net->tensor(2)->delegate, delegate.get());
  EXPECT_EQ(net->tensor(4)->delegate, nullptr);
}

TEST(Partitioning, D9_BadClaimsAreErrorsThatLeaveThePlanAlone) {
  FakeDelegate owner(kDynamic, List{0});
  FakeDelegate greedy(kDynamic);
  Net net(2);
  ASSERT_OK(net->ModifyGraphWithDelegate(owner.get()));
  greedy.prepare = [&](TfLiteContext* context) {
    for (const int node : {2, 3, -1}) {
      greedy.claims = {node};
      EXPECT_EQ(greedy.claim(context), kTfLiteError);
    }
    greedy.claims = {1};
    greedy.kernel_init_fails = true;
    EXPECT_EQ(greedy.claim(context), kTfLiteError);
    return kTfLiteOk;
  };
  ASSERT_OK(net->ModifyGraphWithDelegate(greedy.get()));
  EXPECT_THAT(net.errors(), HasSubstr("tensor 1, which belongs to another delegate"));
  EXPECT_THAT(net->execution_plan(), ElementsAre(2, 1));
  EXPECT_EQ(net->nodes_size(), 3);
}

TEST(Partitioning, D10_InnerTensorsGetNoMemoryAndLaterDelegatesSeeTheNewPlan) {
  FakeDelegate delegate(kStatic, List{0, 1});
  FakeDelegate idle(kStatic, List());
  Net net(3);
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_EQ(net.data(1), nullptr);
  List seen;
  idle.prepare = [&](TfLiteContext* context) {
    TfLiteIntArray* plan = nullptr;
    EXPECT_OK(context->GetExecutionPlan(context, &plan));
    seen = list_of(plan);
    return idle.claim(context);
  };
  ASSERT_OK(net->ModifyGraphWithDelegate(idle.get()));
  EXPECT_THAT(seen, ElementsAre(3, 2));
}

TEST(Partitioning, AKernelMaySizeAndPlaceItsInnerTensorsItself) {
  float own[3] = {};
  FakeDelegate delegate(kDynamic, List{1, 2});
  delegate.kernel_prepare = before(
      [&](TfLiteContext* context, TfLiteNode*) {
        EXPECT_OK(resize(context, context->tensors[2], {3}));
        context->tensors[2].data.f = own;
      },
      copy_shape);
  Net net(3);
  net[0].make_dynamic();
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  ASSERT_OK(net->AllocateTensors());
  for (const int count : {1, 4}) {
    EXPECT_EQ(net.run(count).size(), count);
    EXPECT_EQ(net.data(2), own);
  }
  EXPECT_EQ(net->ModifyGraphWithDelegate(static_cast<TfLiteDelegate*>(nullptr)),
            kTfLiteDelegateError);
  EXPECT_NE(net.data(2), own);
}

TEST(OpaqueDelegates, D39_D40_D41_TheRuntimeOwnsOneOperatorForEachNameAndVersion) {
  struct State {
    std::vector<TfLiteStatus> statuses;
    void* delegate_data = nullptr;
    TfLiteOperator* first = nullptr;
  } state;
  TfLiteOpaqueDelegateBuilder builder = {};
  builder.data = &state;
  builder.flags = kDynamic;
  builder.Prepare = [](TfLiteOpaqueContext* opaque, TfLiteOpaqueDelegate* self, void* data) {
    auto* context = reinterpret_cast<TfLiteContext*>(opaque);
    auto& state = *static_cast<State*>(data);
    const auto replace = [&](TfLiteOperator* op, const List& nodes) {
      state.statuses.push_back(context->ReplaceNodeSubsetsWithDelegateKernels(
          context, registration_of(op), array_of(nodes).get(), self));
    };
    const TfLiteOperator model = {
        .custom_name = "Opaque",
        .init = [](TfLiteOpaqueContext*, const char* bytes, size_t) -> void* {
          void* data = reinterpret_cast<const TfLiteOpaqueDelegateParams*>(bytes)->delegate_data;
          return static_cast<State*>(data)->delegate_data = data;
        }};
    replace(nullptr, {0});
    replace(state.first = new TfLiteOperator(model), {});
    replace(state.first, {0});
    replace(new TfLiteOperator(model), {1});
    return kTfLiteOk;
  };
  TfLiteDelegate delegate = {.opaque_delegate_builder = &builder};
  Net net(2);
  ASSERT_OK(net->ModifyGraphWithDelegate(reinterpret_cast<TfLiteOpaqueDelegateStruct*>(&delegate)));
  EXPECT_THAT(state.statuses, ElementsAre(kTfLiteDelegateError, kTfLiteOk, kTfLiteOk, kTfLiteOk));
  EXPECT_EQ(state.delegate_data, &state);
  EXPECT_EQ(net->node_and_registration(3)->second.registration_external, state.first);
  EXPECT_EQ(net[0].prepares, 0);  // The flags were the builder's.
}

}  // namespace
}  // namespace twite::testing
