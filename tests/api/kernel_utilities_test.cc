// The helpers that custom operators use, and the binary interface that they rely on.
#include <gmock/gmock.h>

#include "api/chain.h"
#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"
#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/optional_debug_tools.h"
#include "tensorflow/lite/util.h"
#include "tensorflow/lite/version.h"

namespace twite::testing {
namespace {

using namespace tflite;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Pair;

TensorUniquePtr shaped(const std::vector<int>& dims) {
  return BuildTfLiteTensor(kTfLiteFloat32, dims, kTfLiteArenaRw);
}

TEST(KernelUtilities, FindANodesTensorsOrSayWhichIsMissing) {
  Built built(chain("n"));
  const auto indices = BuildTfLiteArray({1, kTfLiteOptionalTensor});
  const TfLiteNode node = {.inputs = indices.get()};
  EXPECT_EQ(GetInput(built.context(), &node, 0), built->tensor(1));
  for (const int position : {-1, 1, 2})
    EXPECT_EQ(GetOptionalInputTensor(built.context(), &node, position), nullptr);
  EXPECT_EQ(GetVariableInput(built.context(), &node, 0), nullptr);
  TfLiteTensor* output = nullptr;
  EXPECT_EQ(GetOutputSafe(built.context(), &node, 0, &output), kTfLiteError);
  EXPECT_THAT(built.reporter.take(), HasSubstr("no output 0"));
}

TEST(KernelUtilities, Broadcast) {
  Built built(chain("n"));
  TfLiteIntArray* shape = nullptr;
  ASSERT_EQ(CalculateShapeForBroadcast(built.context(), shaped({0}).get(), shaped({2, 1, 1}).get(),
                                       shaped({3, 1}).get(), &shape),
            kTfLiteOk);
  EXPECT_EQ(GetShapeDebugString(IntArrayUniquePtr(shape).get()), "[2,3,0]");
  EXPECT_EQ(
      CalculateShapeForBroadcast(built.context(), shaped({2, 3}).get(), shaped({2}).get(), &shape),
      kTfLiteError);
  EXPECT_THAT(built.reporter.take(), HasSubstr("[2,3] and [2] are not broadcastable"));
}

TEST(KernelUtilities, QuantizedActivationRanges) {
  Built built(chain("n"));
  const auto range = [&](TfLiteType type, float scale, int zero_point,
                         TfLiteFusedActivation activation) {
    TfLiteTensor output = {.type = type, .params = {scale, zero_point}};
    std::pair<int32_t, int32_t> bounds;
    CalculateActivationRangeQuantized(built.context(), activation, &output, &bounds.first,
                                      &bounds.second);
    return bounds;
  };
  EXPECT_THAT(range(kTfLiteInt16, 0, 0, kTfLiteActNone), Pair(-32768, 32767));
  EXPECT_THAT(range(kTfLiteUInt8, 0.5, 10, kTfLiteActRelu), Pair(10, 255));
  EXPECT_THAT(range(kTfLiteInt8, 0.5, -10, kTfLiteActRelu6), Pair(-10, 2));
  EXPECT_THAT(range(kTfLiteInt8, 1e-9, 0, kTfLiteActReluN1To1), Pair(-128, 127));
  EXPECT_EQ(built.reporter.take(), "");
  for (const TfLiteFusedActivation activation : {kTfLiteActRelu6, kTfLiteActReluN1To1}) {
    range(kTfLiteInt8, 1e-12, 0, activation);
    EXPECT_THAT(built.reporter.take(), HasSubstr("does not fit an int32"));
  }
  range(kTfLiteInt8, 0, 0, kTfLiteActRelu);
  range(kTfLiteFloat32, 1, 0, kTfLiteActRelu);
  EXPECT_THAT(built.reporter.take(),
              AllOf(HasSubstr("scale of 0"), HasSubstr("FLOAT32 is not quantized")));
}

TEST(KernelUtilities, E_SizesArePackedAndChecked) {
  Built built(chain("n"));
  const auto bytes = [&](TfLiteType type, const std::vector<int>& dims) {
    size_t size = 0;
    const bool ok =
        BytesRequired(type, dims.data(), dims.size(), &size, built.context()) == kTfLiteOk;
    return ok ? std::to_string(size) : built.reporter.take();
  };
  EXPECT_EQ(bytes(kTfLiteComplex128, {}), "16");
  EXPECT_EQ(bytes(kTfLiteInt4, {3, 3}), "5");
  EXPECT_EQ(bytes(kTfLiteInt2, {5}), "2");
  EXPECT_THAT(bytes(kTfLiteString, {1}), HasSubstr("no fixed size"));
  EXPECT_THAT(bytes(kTfLiteInt8, {-1}), HasSubstr("negative"));
  EXPECT_THAT(bytes(kTfLiteInt8, {1 << 30, 1 << 30, 1 << 30}),
              HasSubstr("BytesRequired number of elements overflowed."));
  EXPECT_THAT(bytes(kTfLiteInt64, {1 << 30, 1 << 30, 4}),
              HasSubstr("BytesRequired number of bytes overflowed."));
}

TEST(KernelUtilities, ShapesAndArrays) {
  const auto tensor = shaped({2, 3});
  EXPECT_EQ(NumElements(tensor.get()), 6);
  EXPECT_EQ(RuntimeShape::ExtendedShape(4, GetTensorShape(tensor.get())),
            RuntimeShape({1, 1, 2, 3}));
  EXPECT_EQ(Offset({2, 3, 4, 5}, 1, 2, 3, 4), 119);
  EXPECT_FALSE(HasUnspecifiedDimension(tensor.get()));
  tensor->dims_signature = ConvertVectorToTfLiteIntArray({2, -1});
  EXPECT_TRUE(HasUnspecifiedDimension(tensor.get()));
  EXPECT_EQ(BuildTfLiteArray<float>(std::vector{1, 2})->data[1], 2.0F);
}

TEST(KernelUtilities, StateListsTensorsAndNodesByName) {
  ModelBuilder builder = chain("n");
  builder.custom_op("FlexMystery", {1}, {builder.output(kTfLiteInt8, {2, 3}, "y")});
  Built built(builder);
  EXPECT_FALSE(IsUnresolvedCustomOp(built->node_and_registration(0)->second));
  EXPECT_TRUE(IsUnresolvedCustomOp(built->node_and_registration(1)->second));
  EXPECT_TRUE(IsFlexOp(built->node_and_registration(1)->second.custom_name));
  ::testing::internal::CaptureStdout();
  PrintInterpreterState(built.get());
  EXPECT_THAT(::testing::internal::GetCapturedStdout(),
              AllOf(HasSubstr("6 bytes [2,3] y"), HasSubstr("NEG [0] -> [1]"),
                    HasSubstr("CUSTOM FlexMystery [1] -> [2]"), HasSubstr("plan [0,1]")));
}

TEST(BinaryInterface, A2_EnumSizes) {
  EXPECT_EQ(sizeof(TfLiteType), 4);
  EXPECT_EQ(sizeof(TfLiteInPlaceOp), 8);
  EXPECT_EQ(sizeof(kTfLiteNoBufferIdentifier), 8);
  EXPECT_TRUE((std::is_same_v<std::underlying_type_t<TfLiteQuantizationType>, int>));
}

TEST(BinaryInterface, A3_A8_A9_Context) {
  Built built(chain("nn"));
  const TfLiteContext& context = *built.context();
  EXPECT_EQ(reinterpret_cast<char*>(built->tensor(2)),
            reinterpret_cast<char*>(context.tensors) + 2 * 112);
  EXPECT_FALSE(context.GetTensor || context.GetEvalTensor || context.AllocatePersistentBuffer ||
               context.AllocateBufferForEval || context.RequestScratchBufferInArena ||
               context.GetScratchBuffer || context.ResizeTensorExplicit);
  EXPECT_EQ(sizeof(context), 200);
  EXPECT_NE(context.impl_, nullptr);
}

TEST(BinaryInterface, A4_OpaquePointersAreThePlainOnes) {
  Built built(chain("n"));
  const auto* context = reinterpret_cast<TfLiteOpaqueContext*>(built.context());
  const auto* node =
      reinterpret_cast<const TfLiteOpaqueNode*>(&built->node_and_registration(0)->first);
  EXPECT_EQ(static_cast<const void*>(TfLiteOpaqueNodeGetInput(context, node, 0)), built->tensor(0));
  const TfLiteTensor on_stack = {.bytes = 5};
  EXPECT_EQ(TfLiteOpaqueTensorByteSize(reinterpret_cast<const TfLiteOpaqueTensor*>(&on_stack)), 5);
}

TEST(BinaryInterface, A7_A10_StructsThatArePassedByValue) {
  EXPECT_EQ(sizeof(TfLiteRegistration), 88);
  EXPECT_EQ(sizeof(TfLiteRegistration_V3), offsetof(TfLiteRegistration, inplace_operator));
  EXPECT_EQ(sizeof(TfLiteRegistration_V2), offsetof(TfLiteRegistration, async_kernel));
  EXPECT_EQ(sizeof(TfLiteRegistration_V1), offsetof(TfLiteRegistration, registration_external));
  EXPECT_EQ(sizeof(TfLiteXNNPackDelegateOptions), 64);
  EXPECT_EQ(sizeof(TfLiteExternalDelegateOptions), 4120);
}

TEST(BinaryInterface, A13_Versions) {
  EXPECT_EQ(TfLiteSchemaVersion(), 3);
  EXPECT_STREQ(TfLiteVersion(), "2.19.0");
  EXPECT_STREQ(TfLiteExtensionApisVersion(), TFLITE_VERSION_STRING);
}

}  // namespace
}  // namespace twite::testing
