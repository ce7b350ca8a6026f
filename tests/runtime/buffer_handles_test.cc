#include "fake_delegate.h"
#include "tensorflow/lite/delegates/interpreter_utils.h"

namespace twite::testing {
namespace {

// Its kernels leave their results in the handles.
class BufferHandles : public ::testing::Test {
 protected:
  BufferHandles() {
    delegate.support_buffer_handles();
    delegate.kernel_invoke = [](TfLiteContext* context, TfLiteNode* node) {
      output_of(context, node).data_is_stale = true;
      return kTfLiteOk;
    };
  }

  FakeDelegate delegate;
  FakeDelegate plain;
  Net net{2};
};

TEST_F(BufferHandles, D31_AHandleBindsATensorToOneDelegate) {
  TfLiteBufferHandle handle = 0;
  TfLiteDelegate* owner = plain.get();
  ASSERT_OK(net->GetBufferHandle(0, &handle, &owner));
  EXPECT_TRUE(handle == kTfLiteNullBufferHandle && owner == nullptr);
  ASSERT_OK(net->SetBufferHandle(net->tensor(0), 5, delegate.get()));
  EXPECT_EQ(net->SetBufferHandle(0, 6, plain.get()), kTfLiteError);
  ASSERT_OK(net->GetBufferHandle(0, &handle, &owner));
  EXPECT_TRUE(handle == 5 && owner == delegate.get());
  EXPECT_EQ(net->SetBufferHandle(3, 1, delegate.get()), kTfLiteError);
  EXPECT_EQ(net->GetBufferHandle(-1, &handle, &owner), kTfLiteError);
}

TEST_F(BufferHandles, D32_AHandleIsFreedWhenReplacedAndAtTheEnd) {
  ASSERT_OK(net->SetBufferHandle(0, 1, delegate.get()));
  ASSERT_OK(net->SetBufferHandle(0, 2, delegate.get()));
  EXPECT_THAT(delegate.freed_handles, ElementsAre(1));
  ASSERT_OK(net->SetBufferHandle(1, 3, plain.get()));
  EXPECT_EQ(net->SetBufferHandle(1, 4, plain.get()), kTfLiteError);
  net.interpreter.reset();
  EXPECT_THAT(delegate.freed_handles, ElementsAre(1, 2));
}

TEST_F(BufferHandles, D33_D34_OnlyAStaleTensorIsCopied) {
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->SetBufferHandle(0, 5, delegate.get()));
  ASSERT_OK(net->EnsureTensorDataIsReadable(0));
  EXPECT_THAT(delegate.copied_handles, IsEmpty());
  net->tensor(0)->data_is_stale = true;
  ASSERT_OK(net->EnsureTensorDataIsReadable(0));
  EXPECT_THAT(values_of(*net->tensor(0)), ElementsAre(5, 5));
  EXPECT_FALSE(net->tensor(0)->data_is_stale);

  net->tensor(1)->data_is_stale = true;
  EXPECT_EQ(net->EnsureTensorDataIsReadable(1), kTfLiteError);
  ASSERT_OK(net->SetBufferHandle(1, kTfLiteNullBufferHandle, plain.get()));
  EXPECT_EQ(net->EnsureTensorDataIsReadable(1), kTfLiteError);
  ASSERT_OK(net->SetBufferHandle(1, 1, plain.get()));
  EXPECT_EQ(net->EnsureTensorDataIsReadable(1), kTfLiteError);
  EXPECT_EQ(net->EnsureTensorDataIsReadable(3), kTfLiteError);
}

TEST_F(BufferHandles, D35_AnotherKernelGetsACopy) {
  delegate.claims = {0};
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  ASSERT_OK(net->SetBufferHandle(1, 7, delegate.get()));
  EXPECT_THAT(net.run(0), ElementsAre(8, 8));
}

TEST_F(BufferHandles, D35_D36_OnlyOutputsLeaveADelegateAndOnlyIfWanted) {
  tflite::InterpreterOptions options;
  options.SetDisableDelegateNodeFusion(true);
  net->ApplyOptions(&options);
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  for (int i = 0; i < 3; ++i) ASSERT_OK(net->SetBufferHandle(i, 10 + i, delegate.get()));
  EXPECT_THAT(net.run(0), ElementsAre(12, 12));
  net->SetAllowBufferHandleOutput(true);
  ASSERT_OK(net->Invoke());
  EXPECT_TRUE(net->tensor(2)->data_is_stale);
  EXPECT_THAT(delegate.copied_handles, ElementsAre(12));
  EXPECT_EQ(delegate.copies_to_handles, 0);
}

TEST_F(BufferHandles, D36_TheCopyMayAllocateADynamicTensor) {
  Kernel dynamic;
  dynamic.make_dynamic();
  delegate.kernel_prepare = dynamic.prepare;
  delegate.claims = {0};
  delegate.get()->flags = kDynamic;
  delegate.get()->CopyFromBufferHandle = [](TfLiteContext*, TfLiteDelegate*, TfLiteBufferHandle,
                                            TfLiteTensor* tensor) {
    TF_LITE_ENSURE_STATUS(TfLiteTensorRealloc(tensor->bytes, tensor));
    fill(*tensor, 3);
    return kTfLiteOk;
  };
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->SetBufferHandle(1, 0, delegate.get()));
  EXPECT_THAT(net.run(0), ElementsAre(4, 4));
}

TEST_F(BufferHandles, AHandleOutlastsAResizeButNotItsDelegatesRemoval) {
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  ASSERT_OK(net->SetBufferHandle(2, 9, delegate.get()));
  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(9));

  delegate.kernel_invoke = [](TfLiteContext* context, TfLiteNode* node) {
    output_of(context, node).data_is_stale = true;
    return kTfLiteError;
  };
  EXPECT_EQ(tflite::delegates::InterpreterUtils::InvokeWithCPUFallback(net.interpreter.get()),
            kTfLiteDelegateError);
  EXPECT_THAT(values_of(*net->tensor(2)), ElementsAre(2));
  EXPECT_THAT(delegate.freed_handles, ElementsAre(9));
}

TEST_F(BufferHandles, L4_L5_KernelsGoFirstThenHandlesThenOwnedDelegates) {
  const auto owned = [&](FakeDelegate& fake) {
    auto note = [this](TfLiteDelegate*) { net.log.emplace_back("delete delegate"); };
    return std::unique_ptr<TfLiteDelegate, decltype(note)>(fake.get(), note);
  };
  plain.prepare = [](TfLiteContext*) { return kTfLiteError; };
  EXPECT_EQ(net->ModifyGraphWithDelegate(owned(plain)), kTfLiteDelegateError);
  ASSERT_OK(net->ModifyGraphWithDelegate(owned(delegate), {0}));
  ASSERT_OK(net->SetBufferHandle(2, 1, delegate.get()));
  delegate.log = &net.log;
  net.log.clear();
  net.interpreter.reset();
  EXPECT_THAT(net.log, ElementsAre("free delegate kernel", "free n1", "free n0", "free handle",
                                   "delete delegate", "delete delegate"));
}

}  // namespace
}  // namespace twite::testing
