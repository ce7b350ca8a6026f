// Delegates written against c_api_opaque.h.

#include <functional>

#include "api/c_api_fixture.h"

namespace twite::testing {
namespace {

using ::testing::ElementsAre;
using Context = TfLiteOpaqueContext;
using Node = TfLiteOpaqueNode;
using Tensor = TfLiteOpaqueTensor;
using OwnedDelegate = std::unique_ptr<TfLiteOpaqueDelegate, FreeWith<TfLiteOpaqueDelegateDelete>>;

// Its delegate takes every node of the main subgraph and multiplies by 100.
class OpaqueDelegate : public CApiFixture {
 public:
  std::vector<int> inputs;

 protected:
  OpaqueDelegate() {
    const TfLiteOpaqueDelegateBuilder builder = {
        .data = this,
        .Prepare = [](Context* context, TfLiteOpaqueDelegate*,
                      void* data) { return static_cast<OpaqueDelegate*>(data)->prepare_(context); },
        .CopyFromBufferHandle =
            [](Context*, TfLiteOpaqueDelegate*, void*, TfLiteBufferHandle handle, Tensor* tensor) {
              static_cast<float*>(TfLiteOpaqueTensorData(tensor))[0] = static_cast<float>(handle);
              return kTfLiteOk;
            },
        .FreeBufferHandle =
            [](Context*, TfLiteOpaqueDelegate*, void* data, TfLiteBufferHandle* handle) {
              static_cast<OpaqueDelegate*>(data)->freed_.push_back(*handle);
            },
    };
    delegate_.reset(TfLiteOpaqueDelegateCreate(&builder));
  }
  ~OpaqueDelegate() override { interpreter_.reset(); }

  TfLiteStatus claim_all(Context* context, OwnedOperator kernel) {
    TfLiteIntArray* plan = nullptr;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetExecutionPlan(context, &plan));
    return TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(context, kernel.release(), plan,
                                                                    delegate_.get());
  }

  TfLiteStatus apply(const std::string& model = add_model()) {
    EXPECT_TRUE(create(model));
    return TfLiteInterpreterModifyGraphWithDelegate(interpreter(), delegate_.get());
  }

  std::function<TfLiteStatus(Context*)> prepare_ = [this](Context* context) {
    return claim_all(context, scale_operator<100>());
  };
  OwnedDelegate delegate_;
  std::vector<TfLiteBufferHandle> freed_;
};

TEST_F(OpaqueDelegate, D37_D43_HoldsACopyOfItsBuilder) {
  EXPECT_EQ(delegate_->Prepare, nullptr);
  EXPECT_EQ(TfLiteOpaqueDelegateGetData(delegate_.get()), this);
  EXPECT_EQ(TfLiteOpaqueDelegateCreate(nullptr), nullptr);
  EXPECT_EQ(TfLiteOpaqueDelegateGetData(nullptr), nullptr);
  const TfLiteDelegate classic = {.data_ = &freed_};
  EXPECT_EQ(TfLiteOpaqueDelegateGetData(&classic), &freed_);
}

TEST_F(OpaqueDelegate, D39_RunsItsKernel) {
  ASSERT_EQ(apply(), kTfLiteOk);
  EXPECT_THAT(run(), ElementsAre(100, 200));
}

TEST_F(OpaqueDelegate, D40_TheKernelReceivesOpaqueParams) {
  prepare_ = [this](Context* context) {
    OwnedOperator kernel = scale_operator<100>();
    TfLiteOperatorSetInit(kernel.get(), [](Context*, const char* buffer, size_t) -> void* {
      const auto& params = *reinterpret_cast<const TfLiteOpaqueDelegateParams*>(buffer);
      const TfLiteIntArray& inputs = *params.input_tensors;
      static_cast<OpaqueDelegate*>(params.delegate_data)
          ->inputs.assign(inputs.data, inputs.data + inputs.size);
      return nullptr;
    });
    return claim_all(context, std::move(kernel));
  };
  ASSERT_EQ(apply(), kTfLiteOk);
  EXPECT_THAT(inputs, ElementsAre(0, 1));
}

TEST_F(OpaqueDelegate, D41_NeedsAnOperator) {
  prepare_ = [this](Context* context) {
    EXPECT_EQ(claim_all(context, nullptr), kTfLiteDelegateError);
    return kTfLiteError;
  };
  EXPECT_EQ(apply(), kTfLiteDelegateError);
  EXPECT_THAT(run(), ElementsAre(11, 22));
}

TEST_F(OpaqueDelegate, D41_TheFirstOperatorOfANameStays) {
  prepare_ = [this](Context* context) {
    const TfLiteIntArray none = {};
    OwnedOperator first = scale_operator<7>();
    OwnedOperator second(TfLiteOperatorCreate(
        kTfLiteBuiltinCustom, TfLiteOperatorGetCustomName(first.get()), 1, nullptr));
    EXPECT_EQ(TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(context, first.release(),
                                                                       &none, delegate_.get()),
              kTfLiteOk);
    return claim_all(context, std::move(second));
  };
  ASSERT_EQ(apply(), kTfLiteOk);
  EXPECT_THAT(run(), ElementsAre(7, 14));
}

TEST_F(OpaqueDelegate, D42_EveryNodeHasAnOperator) {
  prepare_ = [](Context* context) {
    Node* node = nullptr;
    TfLiteOperator* op = nullptr;
    EXPECT_EQ(TfLiteOpaqueContextGetNodeAndRegistration(context, 1, &node, &op), kTfLiteError);
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetNodeAndRegistration(context, 0, &node, &op));
    EXPECT_EQ(TfLiteOperatorGetVersion(op), 1);
    EXPECT_NE(TfLiteOpaqueNodeGetBuiltinData(node), nullptr);
    return TfLiteOperatorGetBuiltInCode(op) == kTfLiteBuiltinAdd ? kTfLiteOk : kTfLiteError;
  };
  EXPECT_EQ(apply(), kTfLiteOk);
}

TEST_F(OpaqueDelegate, D1_D2_ReachesAndSkipsOtherSubgraphs) {
  std::string names;
  prepare_ = [&](Context* context) {
    Context* other = nullptr;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextAcquireSubgraphContext(context, 1, &other));
    names += TfLiteOpaqueContextGetName(other);
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextReleaseSubgraphContext(context, 1));
    return TfLiteOpaqueContextMarkSubgraphAsDelegationSkippable(context, 1);
  };
  TfLiteInterpreterOptionsAddCustomOp(options(), "Scale", scale_registration<2>(), 1, 1);
  EXPECT_EQ(apply(custom_model()), kTfLiteOk);
  EXPECT_EQ(names, "spare");
}

TEST_F(OpaqueDelegate, D26_FallsBackOnlyIfAsked) {
  prepare_ = [this](Context* context) {
    OwnedOperator kernel = scale_operator<100>();
    TfLiteOperatorSetInvoke(kernel.get(), [](Context*, Node*) { return kTfLiteError; });
    return claim_all(context, std::move(kernel));
  };
  ASSERT_EQ(apply(), kTfLiteOk);
  EXPECT_EQ(invoke(), kTfLiteError);
  TfLiteInterpreterOptionsSetEnableDelegateFallback(options(), true);
  ASSERT_EQ(apply(), kTfLiteOk);
  EXPECT_EQ(invoke(), kTfLiteDelegateError);
  EXPECT_THAT(output(), ElementsAre(11, 22));
}

TEST_F(OpaqueDelegate, D38_BufferCallbacksReceiveItsData) {
  ASSERT_EQ(apply(), kTfLiteOk);
  TfLiteTensor* result = TfLiteInterpreterGetTensor(interpreter(), 2);
  ASSERT_EQ(TfLiteInterpreterSetBufferHandle(interpreter(), result, 42, delegate_.get()),
            kTfLiteOk);
  TfLiteBufferHandle handle = kTfLiteNullBufferHandle;
  TfLiteOpaqueDelegate* owner = nullptr;
  ASSERT_EQ(TfLiteInterpreterGetBufferHandle(interpreter(), 2, &handle, &owner), kTfLiteOk);
  EXPECT_EQ(handle, 42);
  EXPECT_EQ(owner, delegate_.get());

  result->data_is_stale = true;
  TfLiteSetAllowBufferHandleOutput(interpreter(), true);
  EXPECT_THAT(run(), ElementsAre(100, 200));
  ASSERT_EQ(TfLiteInterpreterEnsureTensorDataIsReadable(interpreter(), 2), kTfLiteOk);
  EXPECT_THAT(output(), ElementsAre(42, 200));
  interpreter_.reset();
  EXPECT_THAT(freed_, ElementsAre(42));
}

}  // namespace
}  // namespace twite::testing
