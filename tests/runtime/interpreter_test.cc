#include <climits>
#include <limits>

#include "fake_delegate.h"
#include "tensorflow/lite/builtin_ops.h"

namespace twite::testing {
namespace {

constexpr TfLiteQuantizationParams kNotQuantized = {};

// Node 0 adds one to the variable, tensor 2, and copies it to the output.
void add_counter(Net& net) {
  net.define(2, kTfLiteFloat32, {2}, true);
  net.add_node({0, 2}, {1}).invoke = [](TfLiteContext* context, TfLiteNode* node) {
    TfLiteTensor& count = input_of(context, node, 1);
    fill(count, count.data.f[0] + 1);
    fill(output_of(context, node), count.data.f[0]);
    return kTfLiteOk;
  };
}

TEST(States, I1_ANewInterpreterIsUnready) {
  Net net(1);
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("Invoke called on model that is not ready."));
  EXPECT_THAT(net.log, IsEmpty());
}

TEST(States, I2_I10_NodesArePreparedAndInvokedInPlanOrder) {
  Net net(2);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(1), ElementsAre(3, 3));
  EXPECT_THAT(net.log, ElementsAre("prepare n0", "prepare n1", "invoke n0", "invoke n1"));
}

TEST(States, I2_AFailingPrepareReturnsItsOwnStatus) {
  Net net(3);
  net[1].prepare = returning(kTfLiteApplicationError);
  EXPECT_EQ(net->AllocateTensors(), kTfLiteApplicationError);
  EXPECT_THAT(net.errors(), HasSubstr("Node number 1 (n1) failed to prepare."));
  EXPECT_EQ(net[2].prepares, 0);
  EXPECT_EQ(net->Invoke(), kTfLiteError);
}

TEST(States, I2_I3_OnlyAnAllocationThatReplansResetsVariables) {
  Net net(3, {0}, {1});
  add_counter(net);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(1, 1));
  const void* output = net.data(1);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net[0].prepares, 1);
  EXPECT_EQ(net.data(1), output);
  EXPECT_THAT(net.run(0), ElementsAre(2, 2));

  ASSERT_OK(net->ResizeInputTensor(0, {1}));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(1));
}

TEST(States, I3_ADynamicInputMakesEveryAllocationPrepare) {
  Net net(1);
  net.define(0, kTfLiteString, {2});
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net[0].prepares, 2);
}

TEST(States, I4_AResizeTakesEffectAtOnceAndMakesTheGraphUnready) {
  Net net(1);
  const List signature = {2};
  ASSERT_OK(net->SetTensorParametersReadWrite(0, kTfLiteFloat32, "", {2}, kNotQuantized, false,
                                              &signature));
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->ResizeInputTensor(0, {3, 1}));
  EXPECT_THAT(net.dims(0), ElementsAre(3, 1));
  EXPECT_EQ(net->tensor(0)->bytes, 12);
  EXPECT_EQ(net.data(0), nullptr);
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(1, 1, 1));
}

TEST(States, I5_ResizingToTheSameShapeDoesNothing) {
  Net net(1);
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->ResizeInputTensor(0, {2}));
  EXPECT_THAT(net.run(0), ElementsAre(1, 1));
}

TEST(States, I6_BadResizesAreRefusedAndChangeNothing) {
  Net net(3, {0}, {1});
  net.make_constant(2);
  net.add_node({0}, {1});
  ASSERT_OK(net->AllocateTensors());
  const auto refusal = [&](int tensor, const List& dims) {
    EXPECT_EQ(net->ResizeInputTensor(tensor, dims), kTfLiteError);
    return net.errors();
  };
  EXPECT_THAT(refusal(3, {1}), HasSubstr("Invalid tensor index 3"));
  EXPECT_THAT(refusal(-1, {1}), HasSubstr("Invalid tensor index -1"));
  EXPECT_THAT(refusal(2, {1}), HasSubstr("fixed-size"));
  EXPECT_THAT(refusal(0, {-1, -1}), HasSubstr("negative"));
  EXPECT_THAT(refusal(0, {INT_MAX, INT_MAX, INT_MAX}),
              HasSubstr("BytesRequired number of elements overflowed."));
  EXPECT_THAT(refusal(0, {INT_MAX, INT_MAX, 2}),
              HasSubstr("BytesRequired number of bytes overflowed."));
  EXPECT_THAT(net.run(0), ElementsAre(1, 1));
}

TEST(States, I7_AStrictResizeChangesOnlyOpenDimensions) {
  Net net(1);
  const List signature = {-1, 2};
  ASSERT_OK(net->SetTensorParametersReadWrite(0, kTfLiteFloat32, "", {1, 2}, kNotQuantized, false,
                                              &signature));
  EXPECT_OK(net->ResizeInputTensorStrict(0, {5, 2}));
  EXPECT_EQ(net->ResizeInputTensorStrict(0, {5, 3}), kTfLiteError);
  EXPECT_THAT(net.errors(),
              HasSubstr("ResizeInputTensorStrict only allows mutating unknown dimensions"));
  EXPECT_EQ(net->ResizeInputTensorStrict(0, {10}), kTfLiteError);
  EXPECT_EQ(net->ResizeInputTensorStrict(1, {3}), kTfLiteError);
  EXPECT_THAT(net.dims(0), ElementsAre(5, 2));
}

TEST(States, I8_AddingANodeMakesTheGraphUnreadyUnlessItIsFrozen) {
  FakeDelegate delegate;
  Net net(3, {0}, {1});
  net.add_node({0}, {1});
  ASSERT_OK(net->AllocateTensors());
  net.add_node({1}, {2});
  EXPECT_EQ(net->Invoke(), kTfLiteError);

  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  const TfLiteRegistration registration = {};
  EXPECT_EQ(net->AddNodeWithParameters({}, {}, nullptr, 0, std::malloc(8), &registration),
            kTfLiteError);
  EXPECT_EQ(net->SetTensorParametersReadWrite(0, kTfLiteInt8, "", {1}, kNotQuantized),
            kTfLiteError);
  EXPECT_EQ(net->SetTensorParametersReadOnly(0, kTfLiteInt8, "", {1}, kNotQuantized, "x", 1),
            kTfLiteError);
  EXPECT_THAT(net.run(0), ElementsAre(kDelegated, kDelegated));
}

TEST(States, I9_ReleasingMemoryMakesTheGraphUnready) {
  Net net(2);
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->ReleaseNonPersistentMemory());
  for (int tensor = 0; tensor < 3; ++tensor) EXPECT_EQ(net.data(tensor), nullptr);
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(2, 2));
}

TEST(States, I10_AFailingKernelGivesErrorAndLeavesTheGraphReady) {
  Net net(2, {0}, {1});
  Kernel& kernel = net.add_node({0}, {1}, kTfLiteBuiltinAbs);
  ASSERT_OK(net->AllocateTensors());
  kernel.invoke = returning(kTfLiteDelegateError);
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("Node number 0 (ABS) failed to invoke."));
  kernel.invoke = returning(kTfLiteCancelled);
  EXPECT_EQ(net->Invoke(), kTfLiteCancelled);
  kernel.invoke = add_one;
  EXPECT_THAT(net.run(0), ElementsAre(1, 1));
}

TEST(States, I11_AnInputWithoutDataIsRefused) {
  const auto invoke = [](int code, const List& dims, TfLiteAllocationType type, bool delegated) {
    FakeDelegate delegate;
    Net net(3, {0}, {1});
    net.define(2, kTfLiteFloat32, dims);
    net->tensor(2)->allocation_type = type;
    net.add_node({0, 2}, {1}, code).invoke = returning(kTfLiteOk);
    EXPECT_OK(delegated ? net->ModifyGraphWithDelegate(delegate.get()) : net->AllocateTensors());
    return net->Invoke();
  };
  for (const bool delegated : {false, true}) {
    EXPECT_EQ(invoke(kTfLiteBuiltinAdd, {}, kTfLiteArenaRw, delegated), kTfLiteError);
    EXPECT_EQ(invoke(kTfLiteBuiltinReshape, {2}, kTfLiteArenaRw, delegated), kTfLiteError);
    EXPECT_OK(invoke(kTfLiteBuiltinAdd, {0}, kTfLiteArenaRw, delegated));
    EXPECT_OK(invoke(kTfLiteBuiltinAdd, {2}, kTfLiteNonCpu, delegated));
    EXPECT_OK(invoke(kTfLiteBuiltinReshape, {}, kTfLiteArenaRw, delegated));
  }
}

TEST(States, I12_InputsLastAndOtherTensorsOnlyWhenPreserved) {
  for (const bool preserves : {false, true}) {
    Net net(5);
    tflite::InterpreterOptions options;
    options.SetPreserveAllTensors(preserves);
    ASSERT_OK(net->ApplyOptions(&options));
    ASSERT_OK(net->AllocateTensors());
    EXPECT_THAT(net.run(10), ElementsAre(15, 15));
    EXPECT_THAT(values_of(*net->tensor(0)), ElementsAre(10, 10));
    EXPECT_EQ(net->typed_tensor<float>(1)[0] == 11, preserves);
  }
}

TEST(States, I13_ArenaTensorsAreAligned) {
  Net net(3, {0}, {1});
  add_counter(net);
  ASSERT_OK(net->AllocateTensors());
  for (int tensor = 0; tensor < 3; ++tensor) {
    ASSERT_NE(net.data(tensor), nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(net.data(tensor)) % 64, 0);
  }
}

TEST(States, I14_InvokeFlushesDenormalsAndRestoresTheMode) {
  const auto half_of_smallest = [] {
    const volatile float smallest = std::numeric_limits<float>::min();
    return smallest / 2;
  };
  float inside = 1;
  Net net(1);
  net[0].invoke =
      before([&](TfLiteContext*, TfLiteNode*) { inside = half_of_smallest(); }, add_one);
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->Invoke());
  EXPECT_EQ(inside, 0);
  EXPECT_GT(half_of_smallest(), 0);
}

TEST(States, I15_X6_AccessorsGiveNullForABadIndexOrType) {
  Net net(1);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net->typed_tensor<float>(1), net.data(1));
  EXPECT_EQ(net->typed_tensor<int32_t>(1), nullptr);
  for (const int bad : {-1, 2}) {
    EXPECT_EQ(net->tensor(bad), nullptr);
    EXPECT_EQ(net->typed_tensor<float>(bad), nullptr);
    EXPECT_EQ(net->typed_input_tensor<float>(bad), nullptr);
    EXPECT_EQ(net->GetOutputName(bad), nullptr);
    EXPECT_EQ(net->node_and_registration(bad), nullptr);
    EXPECT_EQ(net->node_and_registration(bad, 0), nullptr);
  }
}

TEST(States, I16_ResetCoversAllSubgraphsButNotCustomAllocations) {
  alignas(64) float lent[2] = {5, 5};
  Net net(3, {0}, {1});
  add_counter(net);
  ASSERT_OK(net->SetCustomAllocationForTensor(2, {lent, sizeof(lent)}));
  tflite::Subgraph& other = *net->subgraph(net.add_subgraph(3, {0}, {1}));
  add_counter(net);
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(other.AllocateTensors());
  ASSERT_OK(other.Invoke());
  ASSERT_THAT(values_of(*other.tensor(2)), ElementsAre(1, 1));
  ASSERT_OK(net->ResetVariableTensors());
  EXPECT_THAT(values_of(*other.tensor(2)), ElementsAre(0, 0));
  EXPECT_THAT(lent, ElementsAre(5, 5));
}

TEST(States, I16_AnInt8VariableStartsAtItsZeroPoint) {
  Net net(1, {}, {});
  ASSERT_OK(net->SetTensorParametersReadWrite(0, kTfLiteInt8, "", {2},
                                              TfLiteQuantizationParams{0.5F, -3}, true));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net->typed_tensor<int8_t>(0)[1], -3);
  net->typed_tensor<int8_t>(0)[1] = 9;
  ASSERT_OK(net->ResetVariableTensors());
  EXPECT_EQ(net->typed_tensor<int8_t>(0)[1], -3);
}

TEST(States, I17_SetNumThreadsRefreshesExternalContexts) {
  static List refreshed;
  refreshed.clear();
  TfLiteExternalContext external = {kTfLiteEigenContext, [](TfLiteContext* context) {
                                      refreshed.push_back(context->recommended_num_threads);
                                      return kTfLiteOk;
                                    }};
  Net net(1);
  TfLiteContext* other = net->subgraph(net.add_subgraph(0, {}, {}))->context();
  net->SetExternalContext(kTfLiteEigenContext, &external);
  EXPECT_EQ(other->GetExternalContext(other, kTfLiteEigenContext), &external);
  EXPECT_EQ(other->GetExternalContext(other, kTfLiteMaxExternalContexts), nullptr);
  EXPECT_OK(net->SetNumThreads(0));
  EXPECT_OK(net->SetNumThreads(4));
  EXPECT_EQ(net->SetNumThreads(-2), kTfLiteError);
  EXPECT_THAT(refreshed, ElementsAre(1, 4));
  EXPECT_EQ(other->recommended_num_threads, 4);
}

TEST(States, I18_OnlyConstantsLackASignature) {
  Net net(2, {}, {});
  net.make_constant(0);
  EXPECT_EQ(net->tensor(0)->dims_signature, nullptr);
  EXPECT_THAT(list_of(net->tensor(1)->dims_signature), IsEmpty());
  for (const int tensor : {0, 1}) {
    EXPECT_EQ(TfLiteTensorGetDimsSignature(net->tensor(tensor)), net->tensor(tensor)->dims);
  }
}

TEST(HandBuilding, B8_ABadNodeMakesTheGraphInconsistent) {
  const TfLiteRegistration registration = {};
  for (const int output : {0, 2}) {
    Net net(1);
    ASSERT_OK(net->AllocateTensors());
    EXPECT_EQ(net->AddNodeWithParameters({0}, {output}, nullptr, 0, std::malloc(8), &registration),
              kTfLiteError);
    EXPECT_EQ(net->Invoke(), kTfLiteError);
    EXPECT_EQ(net->AllocateTensors(), kTfLiteError);
  }
}

TEST(HandBuilding, UnsoundTensorsAreRefused) {
  Net net(1, {}, {});
  EXPECT_EQ(net->SetInputs({1}), kTfLiteError);
  EXPECT_EQ(net->AddTensors(-1), kTfLiteError);
  EXPECT_EQ(net->SetTensorParametersReadWrite(1, kTfLiteInt8, "", {}, kNotQuantized), kTfLiteError);
  EXPECT_EQ(net->SetTensorParametersReadWrite(0, kTfLiteString, "", {}, kNotQuantized, true),
            kTfLiteError);
  EXPECT_EQ(net->SetTensorParametersReadOnly(0, kTfLiteString, "", {1}, kNotQuantized, "bad!", 4),
            kTfLiteError);
  EXPECT_EQ(net->SetTensorParametersReadOnly(0, kTfLiteInt32, "k", {2}, kNotQuantized, "four", 4),
            kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("'k' needs 8 bytes, but has 4"));
}

TEST(HandBuilding, B8_ARefusedListOfTensorsMakesTheGraphInconsistent) {
  using tflite::Interpreter;
  for (const auto set :
       {&Interpreter::SetInputs, &Interpreter::SetOutputs, &Interpreter::SetVariables}) {
    Net net(1, {}, {});
    EXPECT_EQ((net.operator->()->*set)({3}), kTfLiteError);
    EXPECT_EQ(net->AllocateTensors(), kTfLiteError);
  }
}

TEST(HandBuilding, ATensorBeyondAnyMemoryIsRefusedOnlyWhenAllocated) {
  if (sizeof(size_t) < 8) GTEST_SKIP() << "its size does not fit a size_t";
  Net net(1, {0}, {0});
  ASSERT_OK(
      net->SetTensorParametersReadWrite(0, kTfLiteFloat32, "", {1 << 30, 1 << 30}, kNotQuantized));
  EXPECT_EQ(net->tensor(0)->bytes, uint64_t{1} << 62);
  EXPECT_EQ(net->AllocateTensors(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("Out of memory"));
}

TEST(HandBuilding, AMisalignedConstantIsCopied) {
  alignas(8) const char bytes[9] = {0, 7};
  Net net(1, {}, {});
  ASSERT_OK(net->SetTensorParametersReadOnly(0, kTfLiteInt64, "", {}, kNotQuantized, bytes + 1, 8));
  ASSERT_EQ(reinterpret_cast<uintptr_t>(net.data(0)) % 8, 0);
  EXPECT_EQ(net->typed_tensor<int64_t>(0)[0], 7);
  EXPECT_EQ(net->tensor(0)->allocation_type, kTfLiteMmapRo);
}

}  // namespace
}  // namespace twite::testing
