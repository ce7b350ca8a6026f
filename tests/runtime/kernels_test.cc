#include <cstring>

#include "net.h"
#include "runtime/operator.h"
#include "tensorflow/lite/string_util.h"

namespace twite::testing {
namespace {

// A `prepare` that gives its node one temporary of eight floats.
Step with_temporary(TfLiteAllocationType type) {
  return [type](TfLiteContext* context, TfLiteNode* node) {
    if (node->temporaries->size == 0) {
      TfLiteIntArrayFree(std::exchange(node->temporaries, TfLiteIntArrayCreate(1)));
      TF_LITE_ENSURE_STATUS(context->AddTensors(context, 1, node->temporaries->data));
    }
    TfLiteTensor& temporary = context->tensors[node->temporaries->data[0]];
    temporary.type = kTfLiteFloat32;
    temporary.allocation_type = type;
    TF_LITE_ENSURE_STATUS(resize(context, temporary, {8}));
    return copy_shape(context, node);
  };
}

TEST(Kernels, K2_K3_FreeRunsOnceForEachNodeWithUserData) {
  const TfLiteRegistration stateless = {
      .init = [](TfLiteContext*, const char*, size_t) -> void* { return nullptr; },
      .free = [](TfLiteContext*, void*) { ADD_FAILURE() << "freed null"; }};
  Net net(2);
  ASSERT_OK(net->AddNodeWithParameters({}, {}, nullptr, 0, std::malloc(8), &stateless));
  net.interpreter.reset();
  EXPECT_THAT(net.log, ::testing::UnorderedElementsAre("free n0", "free n1"));
}

TEST(Kernels, K4_OnlyInvokeIsRequired) {
  const TfLiteRegistration empty = {};
  Net net(1);
  ASSERT_OK(net->AddNodeWithParameters({}, {}, nullptr, 0, nullptr, &empty));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("no invoke function"));
}

TEST(Kernels, K5_ArenaTemporariesLiveForOneNode) {
  Net net(3);
  for (int i = 0; i < 3; ++i) net[i].prepare = with_temporary(kTfLiteArenaRw);
  ASSERT_OK(net->AllocateTensors());
  for (int i = 0; i < 3; ++i) {
    ASSERT_NE(net.data(4 + i), nullptr);
    EXPECT_NE(net.data(4 + i), net.data(i));
    EXPECT_NE(net.data(4 + i), net.data(i + 1));
  }
  EXPECT_EQ(net.data(4), net.data(6));
}

TEST(Kernels, K5_PersistentTemporariesKeepTheirContents) {
  Net net(3);
  net[0].prepare = with_temporary(kTfLiteArenaRwPersistent);
  ASSERT_OK(net->AllocateTensors());
  fill(*net->tensor(4), 42);
  ASSERT_OK(net->Invoke());
  ASSERT_OK(net->ResizeInputTensor(0, {500}));
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->Invoke());
  EXPECT_THAT(values_of(*net->tensor(4)), Each(42));
}

TEST(Kernels, K6_EachStepPrefersWithDataThenPlainThenTheRegistration) {
  static std::string calls;
  static constexpr auto kNote = [](char who) {
    calls += who;
    return kTfLiteOk;
  };
  const auto calls_with = [](TfLiteOperator op) {
    calls.clear();
    const TfLiteRegistration registration = {
        .init = [](TfLiteContext*, const char*, size_t) -> void* { return &(calls += 'r'); },
        .free = [](TfLiteContext*, void*) { kNote('r'); },
        .prepare = [](TfLiteContext*, TfLiteNode*) { return kNote('r'); },
        .invoke = [](TfLiteContext*, TfLiteNode*) { return kNote('r'); },
        .registration_external = &op};
    Net net(0, {}, {});
    EXPECT_OK(net->AddNodeWithParameters({}, {}, nullptr, 0, nullptr, &registration));
    EXPECT_OK(net->AllocateTensors());
    EXPECT_OK(net->Invoke());
    net.interpreter.reset();
    return calls;
  };
  TfLiteOperator op;
  EXPECT_EQ(calls_with(op), "rrrr");

  op.init = [](TfLiteOpaqueContext*, const char*, size_t) -> void* { return &(calls += 'p'); };
  op.free = [](TfLiteOpaqueContext*, void*) { kNote('p'); };
  op.prepare = op.invoke = [](TfLiteOpaqueContext*, TfLiteOpaqueNode*) { return kNote('p'); };
  EXPECT_EQ(calls_with(op), "pppp");

  char letter = 'd';
  op.user_data = &letter;
  op.init_with_data = [](void* data, TfLiteOpaqueContext*, const char*, size_t) -> void* {
    return &(calls += *static_cast<char*>(data));
  };
  op.free_with_data = [](void* data, TfLiteOpaqueContext*, void*) {
    kNote(*static_cast<char*>(data));
  };
  op.prepare_with_data =
      op.invoke_with_data = [](void* data, TfLiteOpaqueContext*, TfLiteOpaqueNode*) {
        return kNote(*static_cast<char*>(data));
      };
  EXPECT_EQ(calls_with(op), "dddd");
}

// The sanitizer build sees an array that is leaked or freed twice.
TEST(Kernels, K7_ResizeTensorOwnsItsArray) {
  Net net(2, {0}, {});
  net.make_constant(1);
  TfLiteContext* context = net->primary_subgraph().context();
  TfLiteIntArray* dims = TfLiteIntArrayCopy(array_of({3}).get());
  ASSERT_OK(context->ResizeTensor(context, net->tensor(0), dims));
  EXPECT_EQ(net->tensor(0)->dims, dims);
  EXPECT_EQ(resize(context, *net->tensor(1), {3}), kTfLiteError);
  EXPECT_EQ(resize(context, *net->tensor(0), {-3}), kTfLiteError);

  dims->data[0] = 5;
  ASSERT_OK(context->ResizeTensor(context, net->tensor(0), dims));
  EXPECT_EQ(net->tensor(0)->bytes, 20);
}

TEST(Kernels, K8_SixteenNewTensorsDoNotMoveTheArray) {
  const auto add_sixteen = [](TfLiteContext* context, TfLiteNode*) {
    const TfLiteTensor* array = context->tensors;
    int first = 0;
    ASSERT_OK(context->AddTensors(context, 16, &first));
    EXPECT_EQ(context->tensors, array);
    EXPECT_EQ(context->tensors_size, first + 16);
    const TfLiteTensor& last = context->tensors[first + 15];
    EXPECT_TRUE(last.type == kTfLiteNoType && !last.dims && !last.data.data && last.bytes == 0);
    EXPECT_EQ(last.buffer_handle, kTfLiteNullBufferHandle);
  };
  Net net(40);
  for (int i = 0; i < 40; ++i) {
    net[i].prepare = before(add_sixteen, copy_shape);
    net[i].invoke = before(add_sixteen, add_one);
  }
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(0), ElementsAre(40, 40));
}

TEST(Kernels, K9_K10_K11_PreparationResumesAfterADynamicNode) {
  Net net(3);
  net[1].make_dynamic();
  ASSERT_OK(net->AllocateTensors());
  EXPECT_TRUE(net->primary_subgraph().HasDynamicTensors());
  EXPECT_EQ(net.data(3), nullptr);
  EXPECT_THAT(net.run(2), ElementsAre(5, 5, 5));
  EXPECT_THAT(net.log, ElementsAre("prepare n0", "prepare n1", "invoke n0", "invoke n1",
                                   "prepare n2", "invoke n2"));
  EXPECT_THAT(net.run(2), ElementsAre(5, 5, 5));
  EXPECT_EQ(net[2].prepares, 1);
  EXPECT_THAT(net.run(0), ElementsAre(3));
  EXPECT_EQ(net[2].prepares, 2);
  EXPECT_EQ(net[0].prepares, 1);
}

TEST(Kernels, K10_OutputShapeNotKnownStopsPreparationToo) {
  Net net(2);
  net[0].prepare = returning(kTfLiteOutputShapeNotKnown);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net[1].prepares, 0);
  EXPECT_THAT(net.run(0), ElementsAre(2, 2));
}

TEST(Kernels, K10_ALatePrepareThatFailsIsTriedAgain) {
  Net net(2);
  net[0].make_dynamic();
  net[1].prepare = returning(kTfLiteError);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(net.run(1), IsEmpty());
  EXPECT_EQ(net[1].invokes, 0);
  net[1].prepare = copy_shape;
  EXPECT_THAT(net.run(1), ElementsAre(3));
}

TEST(Kernels, K12_TheWriterSuppliesStringsResourcesAndVariants) {
  for (const TfLiteType type : {kTfLiteString, kTfLiteResource, kTfLiteVariant}) {
    Net net(1, {0}, {});
    net.define(0, type, {1});
    ASSERT_OK(net->ResizeInputTensor(0, {7}));
    ASSERT_OK(net->AllocateTensors());
    EXPECT_EQ(net->tensor(0)->allocation_type, kTfLiteDynamic);
    EXPECT_THAT(net.dims(0), ElementsAre(7));
    EXPECT_TRUE(net.data(0) == nullptr && net->tensor(0)->bytes == 0);
  }
}

TEST(Kernels, WritingMoreStringsThanWerePreparedForPreparesAgain) {
  Net net(3, {0, 1}, {2});
  net.define(0, kTfLiteString, {1});
  net.add_node({0, 1}, {2}).invoke = [](TfLiteContext* context, TfLiteNode* node) {
    fill(output_of(context, node), input_of(context, node, 1).data.f[0]);
    return kTfLiteOk;
  };
  ASSERT_OK(net->AllocateTensors());
  fill(*net->tensor(1), 8);
  tflite::DynamicBuffer strings;
  for (int i = 0; i < 3; ++i) strings.AddString("abc", 3);
  strings.WriteToTensorAsVector(net->tensor(0));
  ASSERT_OK(net->Invoke());
  EXPECT_THAT(values_of(*net->tensor(2)), ElementsAre(8, 8, 8));
}

TEST(Kernels, K13_APersistentOutputIsReadableInLaterPrepares) {
  Net net(2);
  net[0].prepare = [](TfLiteContext* context, TfLiteNode* node) {
    output_of(context, node).allocation_type = kTfLitePersistentRo;
    TF_LITE_ENSURE_STATUS(copy_shape(context, node));
    fill(output_of(context, node), 6);
    return kTfLiteOk;
  };
  net[0].invoke = returning(kTfLiteOk);
  std::vector<float> seen;
  net[1].prepare = before(
      [&](TfLiteContext* context, TfLiteNode* node) { seen = values_of(input_of(context, node)); },
      copy_shape);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_THAT(seen, ElementsAre(6, 6));
  EXPECT_FALSE(net->primary_subgraph().HasDynamicTensors());
  EXPECT_THAT(net.run(0), ElementsAre(7, 7));
}

TEST(Kernels, K14_AnOutputTakesTheMemoryOfAnInputThatIsDone) {
  constexpr int kCustom = 32;
  Net net(5, {0}, {4});
  net.add_node({0}, {1}, kCustom, kTfLiteInplaceOpInput0Shared);
  net.add_node({1}, {2}, kCustom, kTfLiteInplaceOpInput0Shared);
  net.add_node({2}, {3}, kCustom, kTfLiteInplaceOpInput0Shared);
  net.add_node({2, 3}, {4}, kCustom, kTfLiteInplaceOpInput1Shared);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_NE(net.data(1), net.data(0));
  EXPECT_EQ(net.data(2), net.data(1));
  EXPECT_NE(net.data(3), net.data(2));
  EXPECT_EQ(net.data(4), net.data(3));
  EXPECT_THAT(net.run(0), ElementsAre(6, 6));
}

TEST(Kernels, K14_X7_AnOperatorThatKeepsItsDataSharesEvenALiveInput) {
  TfLiteOperator op;
  op.inplace_operator = kTfLiteInplaceOpInput0Shared | kTfLiteInplaceOpDataUnmodified;
  const TfLiteRegistration view = registration_of(&op);
  Net net(3, {0}, {1, 2});
  net.add_node({0}, {1});
  ASSERT_OK(net->AddNodeWithParameters({1}, {2}, nullptr, 0, nullptr, &view));
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net.data(2), net.data(1));
}

TEST(Kernels, AnOptionReleasesDynamicTensorsAfterTheirLastReader) {
  Net net(3);
  net[0].make_dynamic();
  net[1].prepare =
      before([](TfLiteContext* context,
                TfLiteNode* node) { output_of(context, node).allocation_type = kTfLiteDynamic; },
             copy_shape);
  net[2].make_dynamic();
  tflite::InterpreterOptions options;
  options.OptimizeMemoryForLargeTensors();
  ASSERT_OK(net->ApplyOptions(&options));
  ASSERT_OK(net->AllocateTensors());
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(net.run(1), ElementsAre(4, 4, 4));
    EXPECT_TRUE(net.data(1) == nullptr && net.data(2) == nullptr);
  }
}

TEST(Kernels, AnExceptionBecomesAnErrorAndTheGraphStaysUsable) {
  Net net(1);
  ASSERT_OK(net->AllocateTensors());
  net[0].invoke = [](TfLiteContext*, TfLiteNode*) -> TfLiteStatus { throw std::bad_alloc(); };
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("Out of memory"));
  net[0].invoke = add_one;
  EXPECT_THAT(net.run(0), ElementsAre(1, 1));
}

}  // namespace
}  // namespace twite::testing
