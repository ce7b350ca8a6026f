// The functions and macros of common.h, and string tensors.
#include <gmock/gmock.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "tensorflow/lite/string_util.h"
#include "tensorflow/lite/util.h"

namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using tflite::BuildTfLiteArray;
using tflite::BuildTfLiteTensor;

TEST(Arrays, CompareAndCopy) {
  const auto array = BuildTfLiteArray({1, 2});
  const tflite::IntArrayUniquePtr copy(TfLiteIntArrayCopy(array.get()));
  EXPECT_TRUE(TfLiteIntArrayEqual(array.get(), copy.get()));
  EXPECT_FALSE(TfLiteIntArrayEqual(array.get(), BuildTfLiteArray({1, 3}).get()));
  EXPECT_FALSE(TfLiteIntArrayEqual(array.get(), BuildTfLiteArray({1}).get()));
  EXPECT_FALSE(TfLiteIntArrayEqual(nullptr, BuildTfLiteArray(0).get()));
  EXPECT_TRUE(TfLiteIntArrayEqualsArray(nullptr, 0, nullptr));
  EXPECT_EQ(TfLiteIntArrayCreate(-1), nullptr);
  EXPECT_EQ(TfLiteFloatArrayCopy(nullptr), nullptr);
  EXPECT_EQ(TfLiteFloatArrayGetSizeInBytes(3), 16);
}

// A mismatch between `new` and `free` here would stop the sanitizer build.
TEST(Tensors, A6_PartsComeFromMallocAndGoToFree) {
  TfLiteTensor tensor = {.allocation_type = kTfLiteDynamic};
  ASSERT_EQ(TfLiteTensorRealloc(4, &tensor), kTfLiteOk);
  std::free(tensor.data.data);
  std::free(TfLiteIntArrayCreate(2));
  tensor.data.data = std::malloc(4);
  tensor.dims = static_cast<TfLiteIntArray*>(std::calloc(1, sizeof(int)));
  tensor.quantization = {kTfLiteAffineQuantization,
                         std::calloc(1, sizeof(TfLiteAffineQuantization))};
  tensor.sparsity = static_cast<TfLiteSparsity*>(std::calloc(1, sizeof(TfLiteSparsity)));
  TfLiteTensorFree(&tensor);
  EXPECT_EQ(tensor.data.data, nullptr);
  EXPECT_EQ(tensor.dims, nullptr);
  EXPECT_EQ(tensor.quantization.type, kTfLiteNoQuantization);
  EXPECT_EQ(tensor.sparsity, nullptr);
}

TEST(Tensors, K9_ReallocKeepsContentsAndSparesOtherTensors) {
  const auto tensor = BuildTfLiteTensor(kTfLiteInt32, {1}, kTfLiteDynamic);
  tensor->data.i32[0] = 7;
  ASSERT_EQ(TfLiteTensorRealloc(1 << 20, tensor.get()), kTfLiteOk);
  EXPECT_EQ(TfLiteTensorRealloc(SIZE_MAX - 3, tensor.get()), kTfLiteError);
  EXPECT_EQ(tensor->bytes, 1 << 20);
  EXPECT_EQ(tensor->data.i32[0], 7);
  TfLiteTensor arena = {.allocation_type = kTfLiteArenaRw};
  EXPECT_EQ(TfLiteTensorRealloc(4, &arena), kTfLiteOk);
  EXPECT_EQ(arena.data.data, nullptr);
}

TEST(Tensors, AllocatorGetsEachBlockBackWithItsSize) {
  using Blocks = std::map<void*, size_t>;
  Blocks blocks;
  TfLiteAllocator allocator = {.data = &blocks};
  allocator.allocate = [](void* data, size_t bytes, size_t alignment) {
    EXPECT_EQ(alignment, alignof(std::max_align_t));
    return static_cast<Blocks*>(data)->emplace(std::malloc(bytes), bytes).first->first;
  };
  allocator.deallocate = [](void* data, void* block, size_t bytes, size_t /*alignment*/) {
    EXPECT_EQ(static_cast<Blocks*>(data)->extract(block).mapped(), bytes);
    std::free(block);
  };
  TfLiteTensor tensor = {.allocation_type = kTfLiteDynamic};
  ASSERT_EQ(TfLiteTensorResizeMaybeCopyWithAllocator(8, &tensor, false, &allocator), kTfLiteOk);
  tensor.data.i32[0] = 7;
  for (const size_t bytes : {100, 4}) {
    ASSERT_EQ(TfLiteTensorReallocWithAllocator(bytes, &tensor, &allocator), kTfLiteOk);
    EXPECT_THAT(blocks, ElementsAre(::testing::Pair(tensor.data.data, bytes + 16)));
    EXPECT_EQ(tensor.data.i32[0], 7);
  }
  TfLiteTensorDataFreeWithAllocator(&tensor, &allocator);
  EXPECT_TRUE(blocks.empty());
}

TEST(Tensors, CopyNeedsEqualSizesAndTakesTheShape) {
  const auto from = BuildTfLiteTensor(kTfLiteInt32, {1, 1}, kTfLiteDynamic);
  from->data.i32[0] = 7;
  EXPECT_EQ(TfLiteTensorCopy(from.get(), BuildTfLiteTensor(kTfLiteInt8, {3}, kTfLiteDynamic).get()),
            kTfLiteError);
  const auto to = BuildTfLiteTensor(kTfLiteInt8, {4}, kTfLiteDynamic);
  ASSERT_EQ(TfLiteTensorCopy(from.get(), to.get()), kTfLiteOk);
  EXPECT_EQ(to->type, kTfLiteInt32);
  EXPECT_TRUE(TfLiteIntArrayEqual(to->dims, from->dims));
  EXPECT_EQ(to->data.i32[0], 7);
}

TEST(Tensors, CloneOutlivesItsSource) {
  auto source = BuildTfLiteTensor(kTfLiteInt8, {1}, kTfLiteDynamic);
  source->data.int8[0] = 7;
  TfLiteAffineQuantization affine = {BuildTfLiteArray({0.5F}).release(),
                                     BuildTfLiteArray({3}).release()};
  source->quantization = {kTfLiteAffineQuantization,
                          std::memcpy(std::malloc(sizeof(affine)), &affine, sizeof(affine))};
  TfLiteTensor clone = TfLiteTensorClone(*source);
  const auto& cloned = *static_cast<TfLiteAffineQuantization*>(clone.quantization.params);
  EXPECT_NE(clone.data.data, source->data.data);
  EXPECT_NE(cloned.scale, affine.scale);
  source.reset();
  EXPECT_EQ(clone.data.int8[0], 7);
  EXPECT_EQ(cloned.zero_point->data[0], 3);
  EXPECT_EQ(TfLiteTensorGetDimsSignature(&clone), clone.dims);
  TfLiteTensorFree(&clone);
}

TEST(Tensors, VariantsAreCopiedAndDestroyed) {
  struct Shared : AbstractVariantData<Shared> {
    explicit Shared(std::shared_ptr<int> given) : value(std::move(given)) {}
    std::shared_ptr<int> value;
  };
  const auto value = std::make_shared<int>();
  auto from = BuildTfLiteTensor(kTfLiteVariant, std::vector<int>(), kTfLiteDynamic);
  auto to = BuildTfLiteTensor();
  EXPECT_EQ(TfLiteTensorVariantRealloc<Shared>(to.get(), value), kTfLiteError);
  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(TfLiteTensorVariantRealloc<Shared>(from.get(), value), kTfLiteOk);
    ASSERT_EQ(TfLiteTensorCopy(from.get(), to.get()), kTfLiteOk);
    EXPECT_EQ(value.use_count(), 3);
  }
  from.reset();
  to.reset();
  EXPECT_EQ(value.use_count(), 1);
}

template <int Size>
struct Text : AbstractVariantData<Text<Size>> {
  explicit Text(const std::string& given) : value(given) {}
  std::string value;
  char padding[Size] = {};
};

TEST(Tensors, AVariantIsRebuiltInPlaceWhereThatIsSafe) {
  auto tensor = BuildTfLiteTensor(kTfLiteVariant, std::vector<int>(), kTfLiteDynamic);
  const auto held = [&] {
    return static_cast<Text<1>*>(static_cast<VariantData*>(tensor->data.data));
  };
  const std::string second(100, 'b');
  ASSERT_EQ(TfLiteTensorVariantRealloc<Text<1>>(tensor.get(), "a"s), kTfLiteOk);
  Text<1>* const first = held();
  ASSERT_EQ(TfLiteTensorVariantRealloc<Text<1>>(tensor.get(), second), kTfLiteOk);
  EXPECT_EQ(held(), first);
  EXPECT_EQ(Text<1>(second).CloneTo(held()), first);

  ASSERT_EQ(TfLiteTensorVariantRealloc<Text<1>>(tensor.get(), held()->value), kTfLiteOk);
  EXPECT_EQ(held()->value, second);
  const void* const smaller = tensor->data.data;
  ASSERT_EQ(TfLiteTensorVariantRealloc<Text<999>>(tensor.get(), second), kTfLiteOk);
  EXPECT_NE(tensor->data.data, smaller);
}

TEST(Tensors, K15_PropertiesFollowTheAllocationType) {
  // Strategy, address stability, data stability, data known at, shape known at.
  const std::vector<std::vector<int>> expected = {
      {1, 3, 3, 1, 1}, {2, 3, 3, 1, 1}, {3, 1, 2, 3, 2}, {3, 1, 3, 3, 2}, {4, 2, 2, 3, 3},
      {4, 2, 2, 2, 2}, {0, 0, 0, 0, 0}, {5, 3, 2, 3, 3}, {0, 0, 0, 0, 0}};
  for (int type = kTfLiteMemNone; type <= kTfLiteNonCpu; ++type) {
    const TfLiteTensor t = {.allocation_type = static_cast<TfLiteAllocationType>(type)};
    EXPECT_THAT(
        expected[type],
        ElementsAre(TfLiteTensorGetAllocationStrategy(&t),
                    TfLiteTensorGetBufferAddressStability(&t), TfLiteTensorGetDataStability(&t),
                    TfLiteTensorGetDataKnownStep(&t), TfLiteTensorGetShapeKnownStep(&t)));
  }
}

void count_report(TfLiteContext* context, const char* /*format*/, ...) {
  ++*static_cast<int*>(context->impl_);
}

TEST(Macros, EnsureOkEvaluatesOnceAndReportsOnlyAMessage) {
  int reports = 0;
  TfLiteContext context = {.impl_ = &reports, .ReportError = count_report};
  int calls = 0;
  const auto fail = [&] { return ++calls > 0 ? kTfLiteCancelled : kTfLiteOk; };
  const auto check = [&](bool with_message) {
    if (with_message) TF_LITE_ENSURE_OK(&context, fail(), "call %d", calls);
    TF_LITE_ENSURE_OK(&context, fail());
    return kTfLiteOk;
  };
  EXPECT_EQ(check(false), kTfLiteCancelled);
  EXPECT_EQ(reports, 0);
  EXPECT_EQ(check(true), kTfLiteCancelled);
  EXPECT_EQ(reports, 1);
  EXPECT_EQ(calls, 2);
}

std::vector<std::string> strings_of(const TfLiteTensor& tensor) {
  std::vector<std::string> strings;
  for (int i = 0; i < tflite::GetStringCount(&tensor); ++i) {
    const tflite::StringRef string = tflite::GetString(&tensor, i);
    strings.emplace_back(string.str, string.len);
  }
  return strings;
}

TEST(Strings, AreLaidOutAsTheFormatSays) {
  tflite::DynamicBuffer buffer(6);
  EXPECT_EQ(buffer.AddString("", 0), kTfLiteOk);
  EXPECT_EQ(buffer.AddJoinedString({{"a", 1}, {"", 0}, {"bc", 2}}, '-'), kTfLiteOk);
  EXPECT_EQ(buffer.AddString("no", 2), kTfLiteError);
  EXPECT_EQ(buffer.AddString("no", SIZE_MAX), kTfLiteError);
  const auto tensor = BuildTfLiteTensor(kTfLiteString, {2, 1}, kTfLiteArenaRw);
  buffer.WriteToTensor(tensor.get(), nullptr);
  EXPECT_EQ(std::string(tensor->data.raw, tensor->bytes),
            "\2\0\0\0\20\0\0\0\20\0\0\0\25\0\0\0a--bc"s);
  EXPECT_EQ(tensor->dims->size, 2);
  buffer.WriteToTensorAsVector(tensor.get());
  EXPECT_TRUE(TfLiteIntArrayEqual(tensor->dims, BuildTfLiteArray({2}).get()));
  EXPECT_THAT(strings_of(*tensor), ElementsAre("", "a--bc"));
}

TEST(Strings, X6_ReadsStayInsideTheTensor) {
  const auto read = [](std::vector<int32_t> words) {
    const TfLiteTensor tensor = {.data = {.i32 = words.data()}, .bytes = 4 * words.size()};
    EXPECT_EQ(tflite::GetString(&tensor, -1).len, 0);
    EXPECT_EQ(tflite::GetString(&tensor, 1000).len, 0);
    return strings_of(tensor);
  };
  EXPECT_THAT(read({}), ElementsAre());
  EXPECT_THAT(read({-1, 0}), ElementsAre());
  EXPECT_THAT(read({INT32_MAX, 0, 0}), ElementsAre());
  EXPECT_THAT(read({1, 12, 13, 'x'}), ElementsAre("x"));
  EXPECT_THAT(read({1, 12, 17, 'x'}), ElementsAre(""));
  EXPECT_THAT(read({1, 13, 12, 'x'}), ElementsAre(""));
  EXPECT_THAT(read({1, -4, 12, 'x'}), ElementsAre(""));
}

}  // namespace
