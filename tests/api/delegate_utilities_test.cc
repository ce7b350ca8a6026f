#include <gmock/gmock.h>

#include <functional>

#include "api/chain.h"
#include "tensorflow/lite/delegates/utils.h"
#include "tensorflow/lite/delegates/utils/simple_delegate.h"
#include "tensorflow/lite/delegates/utils/simple_opaque_delegate.h"

namespace twite::testing {
namespace {

using namespace tflite;
using ::testing::ElementsAre;

struct Settings {
  SimpleDelegateInterface::Options limits;
  TfLiteStatus init_status = kTfLiteOk;
  std::shared_ptr<int> freed_handle = std::make_shared<int>(0);  // Each object holds a reference.
};

// Both delegates take NEG nodes, and answer for a partition with its input plus 10 for each node.
template <class Interface, class Context, class Node, class Params>
class Adder : public Interface {
 public:
  explicit Adder(Settings settings) : settings_(std::move(settings)) {}

  TfLiteStatus Init(Context* /*context*/, const Params* params) override {
    addend_ = 10.0F * params->nodes_to_replace->size;
    return settings_.init_status;
  }
  TfLiteStatus Prepare(Context* /*context*/, Node* /*node*/) override { return kTfLiteOk; }
  TfLiteStatus Eval(Context* context, Node* node) override {
    const TfLiteTensor* tensors = reinterpret_cast<TfLiteContext*>(context)->tensors;
    const auto* plain = reinterpret_cast<TfLiteNode*>(node);
    *tensors[plain->outputs->data[0]].data.f = *tensors[plain->inputs->data[0]].data.f + addend_;
    return kTfLiteOk;
  }

 private:
  Settings settings_;
  float addend_ = 0;
};

template <class Interface, class Kernel, class Context, class Node, class Params>
class AdderDelegate : public Interface {
 public:
  explicit AdderDelegate(Settings settings) : settings_(std::move(settings)) {}

  TfLiteStatus Initialize(Context* /*context*/) override { return kTfLiteOk; }
  const char* Name() const override { return "Adder"; }
  std::unique_ptr<Kernel> CreateDelegateKernelInterface() override {
    return std::make_unique<Adder<Kernel, Context, Node, Params>>(settings_);
  }
  void FreeBufferHandle(Context* /*context*/, TfLiteBufferHandle* handle) override {
    *settings_.freed_handle = *handle;
  }

 protected:
  Settings settings_;
};

struct Classic : AdderDelegate<SimpleDelegateInterface, SimpleDelegateKernelInterface,
                               TfLiteContext, TfLiteNode, TfLiteDelegateParams> {
  using AdderDelegate::AdderDelegate;
  using Factory = TfLiteDelegateFactory;
  bool IsNodeSupportedByDelegate(const TfLiteRegistration* op, const TfLiteNode* /*node*/,
                                 TfLiteContext* /*context*/) const override {
    return op->builtin_code == kTfLiteBuiltinNeg;
  }
  Options DelegateOptions() const override { return settings_.limits; }
};

struct Opaque : AdderDelegate<SimpleOpaqueDelegateInterface, SimpleOpaqueDelegateKernelInterface,
                              TfLiteOpaqueContext, TfLiteOpaqueNode, TfLiteOpaqueDelegateParams> {
  using AdderDelegate::AdderDelegate;
  using Factory = TfLiteOpaqueDelegateFactory;
  bool IsNodeSupportedByDelegate(const TfLiteOperator* op, const TfLiteOpaqueNode* /*node*/,
                                 TfLiteOpaqueContext* /*context*/) const override {
    return TfLiteOperatorGetBuiltInCode(op) == kTfLiteBuiltinNeg;
  }
};

template <class Kind>
auto make(const Settings& settings) {
  return Kind::Factory::Create(std::make_unique<Kind>(settings));
}

template <class Kind>
class SimpleDelegates : public ::testing::Test {};
using Kinds = ::testing::Types<Classic, Opaque>;
TYPED_TEST_SUITE(SimpleDelegates, Kinds);

TYPED_TEST(SimpleDelegates, RunTheNodesThatTheySupportAndFreeEverything) {
  const Settings settings;
  {
    Built built(chain("nann"));
    ASSERT_EQ(built->ModifyGraphWithDelegate(make<TypeParam>(settings)), kTfLiteOk);
    EXPECT_EQ(built.run(-13), 23);
    ASSERT_EQ(built->execution_plan().size(), 3);
    EXPECT_STREQ(built->node_and_registration(built->execution_plan()[0])->second.custom_name,
                 "Adder");
  }
  EXPECT_EQ(settings.freed_handle.use_count(), 1);
  EXPECT_EQ(TypeParam::Factory::Create(nullptr), nullptr);
}

TYPED_TEST(SimpleDelegates, FailedInitLeavesTheGraphAsItWas) {
  const Settings settings = {.init_status = kTfLiteError};
  const auto delegate = make<TypeParam>(settings);
  Built built(chain("n"));
  EXPECT_EQ(built->ModifyGraphWithDelegate(delegate.get()), kTfLiteDelegateError);
  EXPECT_EQ(built.run(2), -2);
  EXPECT_EQ(settings.freed_handle.use_count(), 2);
}

TYPED_TEST(SimpleDelegates, BufferHandlesReachTheDelegate) {
  const Settings settings;
  const auto delegate = make<TypeParam>(settings);
  {
    Built built(chain("n"));
    ASSERT_EQ(built->SetBufferHandle(1, 42, delegate.get()), kTfLiteOk);
    built->tensor(1)->data_is_stale = true;
    EXPECT_EQ(built->EnsureTensorDataIsReadable(1), kTfLiteError);  // Copying is not overridden.
  }
  EXPECT_EQ(*settings.freed_handle, 42);
}

TEST(SimpleDelegateOptions, LimitThePartitions) {
  const auto run = [](int max_partitions, int min_nodes) {
    Built built(chain("nannann"));
    EXPECT_EQ(built->ModifyGraphWithDelegate(make<Classic>({{max_partitions, min_nodes}})),
              kTfLiteOk);
    return built.run(1);
  };
  EXPECT_EQ(run(0, 0), 51);
  EXPECT_EQ(run(0, 2), 41);
  EXPECT_EQ(run(1, 0), 21);
  EXPECT_EQ(run(0, 3), 1);
}

// Runs `body` where a delegate may look at the graph.
void within_prepare(Built& built, std::function<void(TfLiteContext*)> body) {
  TfLiteDelegate delegate = {.data_ = &body};
  delegate.Prepare = [](TfLiteContext* context, TfLiteDelegate* self) {
    (*static_cast<decltype(body)*>(self->data_))(context);
    return kTfLiteError;  // So that the interpreter forgets the delegate.
  };
  EXPECT_EQ(built->ModifyGraphWithDelegate(&delegate), kTfLiteDelegateError);
}

TEST(PartitionHelper, RanksPartitionsAndExplainsRefusals) {
  Built built(chain("nannan"));
  within_prepare(built, [](TfLiteContext* context) {
    delegates::GraphPartitionHelper helper(
        context, [](auto*, auto*, TfLiteRegistration* op, std::string* why) {
          *why = "too hard";
          return op->builtin_code == kTfLiteBuiltinNeg;
        });
    std::set<std::string> refusals;
    ASSERT_EQ(helper.Partition(&refusals), kTfLiteOk);
    EXPECT_THAT(refusals, ElementsAre("ABS: too hard"));
    EXPECT_EQ(helper.num_total_nodes(), 6);
    EXPECT_EQ(helper.num_supported_nodes(), 4);
    EXPECT_EQ(helper.num_partitions(), 3);
    EXPECT_THAT(helper.GetNodesOfFirstNLargestPartitions(), ElementsAre(2, 3, 0, 5));
    EXPECT_THAT(helper.GetNodesOfFirstNLargestPartitions(2), ElementsAre(2, 3, 0));
    ASSERT_EQ(helper.Partition(nullptr, 3, 4), kTfLiteOk);
    EXPECT_THAT(helper.GetNodesOfFirstNLargestPartitions(), ElementsAre(3));
  });
}

TEST(PartitionHelper, D30_Float16ReadersAreRewiredOnlyWhenChosen) {
  ModelBuilder builder = chain("n");
  const int half = builder.constant<TfLiteFloat16>({1}, {{0x4000}});  // 2.0
  const int full = builder.tensor(kTfLiteFloat32, {1});
  builder.op(BuiltinOperator_DEQUANTIZE, {half}, {full}, 3);
  builder.subgraph().outputs.clear();
  const int sum = builder.op(BuiltinOperator_ADD, {1, full}, {builder.output(kTfLiteFloat32, {1})});
  Built built(builder);
  const auto second_input = [&] {
    return built->node_and_registration(sum)->first.inputs->data[1];
  };

  for (const bool takes_neg : {false, true}) {
    within_prepare(built, [&](TfLiteContext* context) {
      delegates::FP16GraphPartitionHelper helper(
          context, [&](auto*, TfLiteNode* node, auto*, auto*) {
            return node->inputs->size == 2 ? node->inputs->data[1] == half : takes_neg;
          });
      ASSERT_EQ(helper.Partition(nullptr), kTfLiteOk);
      EXPECT_EQ(second_input(), full);
      EXPECT_EQ(helper.GetNodesOfFirstNLargestPartitions(),
                (takes_neg ? std::vector{0, 1, 2} : std::vector{2}));
      EXPECT_EQ(second_input(), half);
    });
    EXPECT_EQ(built.run(5), -3);
  }
}

}  // namespace
}  // namespace twite::testing
