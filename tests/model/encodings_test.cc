// Quantization and sparsity, and what damage to them can do.
#include <random>

#include "model/reading.h"

namespace twite::testing {
namespace {

using ::testing::ElementsAre;

template <class Parameters>
const Parameters& parameters_of(const TensorDescription& tensor) {
  return *static_cast<const Parameters*>(tensor.quantization.get().params);
}

ModelBuilder per_channel(const std::vector<int>& shape, const std::vector<float>& scales,
                         int axis) {
  ModelBuilder builder;
  builder.quantize_channels(builder.tensor(kTfLiteInt8, shape), scales, axis);
  return builder;
}

TEST(Quantization, ScalesMatchTheirAxis) {
  const Reading reading(per_channel({3, 2}, {0.5, 0.25}, 1));
  const auto& affine = parameters_of<TfLiteAffineQuantization>(reading.tensor(0));
  EXPECT_THAT(values_of(affine.scale), ElementsAre(0.5, 0.25));
  EXPECT_THAT(values_of(affine.zero_point), ElementsAre(0, 0));
  EXPECT_EQ(affine.quantized_dimension, 1);
  expect_refusal(per_channel({3, 2}, {1, 1}, 0), "2 scales for the 3 channels");
  expect_refusal(per_channel({3, 2}, {1, 1}, 2), "along dimension 2");
  expect_refusal(per_channel({2}, {1, 1}, -1), "along dimension -1");
}

TEST(Quantization, BiasMayCarryTheAxisOfItsFilter) {
  const Reading reading(per_channel({2}, {1, 2}, 3));
  EXPECT_EQ(parameters_of<TfLiteAffineQuantization>(reading.tensor(0)).quantized_dimension, 0);
  expect_refusal(per_channel({3}, {1, 2}, 3), "2 scales for the 3 channels");
}

TEST(Quantization, ScalesNeedZeroPointsAndNoScalesMeanNone) {
  ModelBuilder builder = per_channel({2}, {1}, 0);
  builder.tensor_at(0).quantization->zero_point.clear();
  expect_refusal(builder, "1 scales but 0 zero points");
  EXPECT_EQ(Reading(per_channel({2}, {}, 5)).tensor(0).quantization.get().type,
            kTfLiteNoQuantization);
}

template <class Details>
ModelBuilder detailed(Details details) {
  ModelBuilder builder = per_channel({2, 64}, {1}, 0);
  builder.tensor(kTfLiteFloat16, {2, 2});
  builder.tensor_at(0).quantization->details.Set(std::move(details));
  return builder;
}

TEST(Quantization, X6_BlockwiseNamesTensorsThatExist) {
  using Blocks = tflite::BlockwiseQuantizationT;
  const Reading reading(detailed(Blocks{{}, 1, -1, 32}));
  ASSERT_EQ(reading.tensor(0).quantization.get().type, kTfLiteBlockwiseQuantization);
  EXPECT_THAT(parameters_of<TfLiteBlockwiseQuantization>(reading.tensor(0)),
              ::testing::FieldsAre(1, -1, 32, 0));
  expect_refusal(detailed(Blocks{{}, 2, -1, 32}), "scales are in tensor 2");
  expect_refusal(detailed(Blocks{{}, 1, -2, 32}), "zero points are in tensor -2");
  expect_refusal(detailed(Blocks{{}, 1, -1, 0}), "block size 0");
}

TEST(Quantization, MultiAxisNamesAxesThatExist) {
  using Axes = tflite::MultiAxisQuantizationT;
  const Reading reading(detailed(Axes{{}, 1, -1, 0, {0, 1}}));
  ASSERT_EQ(reading.tensor(0).quantization.get().type, kTfLiteMultiAxisQuantization);
  EXPECT_THAT(
      values_of(parameters_of<TfLiteMultiAxisQuantization>(reading.tensor(0)).quantized_dimensions),
      ElementsAre(0, 1));
  expect_refusal(detailed(Axes{{}, 1, -1, 0, {}}), "along 0 of its 2");
  expect_refusal(detailed(Axes{{}, 1, -1, 0, {2}}), "along dimension 2");
  expect_refusal(detailed(Axes{{}, 1, -1, -1, {0}}), "block size -1");
}

// A 3x6 matrix that stores three blocks of 1x2.
struct Sparse {
  std::vector<int> order = {0, 1, 2};
  std::vector<int> block_map = {1};
  int rows = 3;
  std::vector<int> segments = {0, 1, 1, 3};
  std::vector<uint8_t> indices = {1, 0, 2};
  int block = 2;
  size_t values = 6;

  ModelBuilder build() const {
    auto sparsity = std::make_unique<tflite::SparsityParametersT>();
    sparsity->traversal_order = order;
    sparsity->block_map = block_map;
    auto& levels = sparsity->dim_metadata;
    for (const int size : {rows, 0, block}) {
      levels.emplace_back(std::make_unique<tflite::DimensionMetadataT>())->dense_size = size;
    }
    levels[1]->format = tflite::DimensionType_SPARSE_CSR;
    levels[1]->array_segments.Set(tflite::Int32VectorT{{}, segments});
    if (!indices.empty()) levels[1]->array_indices.Set(tflite::Uint8VectorT{{}, indices});
    ModelBuilder builder;
    builder.tensor_at(builder.constant({3, 6}, std::vector<float>(values))).sparsity =
        std::move(sparsity);
    return builder;
  }
};

TEST(Sparsity, LevelsAreCopied) {
  const Reading reading(Sparse().build());
  const TfLiteSparsity& sparsity = *reading.tensor(0).sparsity;
  ASSERT_EQ(sparsity.dim_metadata_size, 3);
  EXPECT_THAT(values_of(sparsity.block_map), ElementsAre(1));
  EXPECT_EQ(sparsity.dim_metadata[1].format, kTfLiteDimSparseCSR);
  EXPECT_THAT(values_of(sparsity.dim_metadata[1].array_segments), ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(values_of(sparsity.dim_metadata[1].array_indices), ElementsAre(1, 0, 2));
  EXPECT_EQ(sparsity.dim_metadata[2].dense_size, 2);
}

TEST(Sparsity, NoWalkCanLeaveTheArrays) {
  expect_refusal(Sparse{.order = {0, 1}}.build(), "an order of 2");
  expect_refusal(Sparse{.order = {0, 0, 2}}.build(), "no permutation");
  expect_refusal(Sparse{.order = {0, 2, 1}}.build(), "no permutation");
  expect_refusal(Sparse{.block_map = {2}}.build(), "block map");
  expect_refusal(Sparse{.rows = 4}.build(), "dense size is 4");
  expect_refusal(Sparse{.segments = {0, 1, 3}}.build(), "3 segment bounds for 3");
  expect_refusal(Sparse{.segments = {0, 2, 1, 3}}.build(), "do not rise");
  expect_refusal(Sparse{.segments = {0, 1, 1, 4}}.build(), "do not rise");
  expect_refusal(Sparse{.indices = {}}.build(), "lacks its segments or its indices");
  expect_refusal(Sparse{.indices = {1, 0, 3}}.build(), "index 3 is outside");
  expect_refusal(Sparse{.block = 0}.build(), "no dense block");
  expect_refusal(Sparse{.block = 4}.build(), "no dense block");
  expect_refusal(Sparse{.values = 5}.build(), "need 24 bytes");
}

// Whatever is still accepted keeps the promises that kernels rely on.
void expect_sound(const Reading& reading, size_t file_size) {
  for (const SubgraphDescription& graph : reading.model().subgraphs) {
    for (const int output : graph.outputs) ASSERT_LT(output, graph.tensors.size());
    for (const auto& op : graph.operators)
      ASSERT_LT(op.code_index, reading.model().operator_codes.size());
    for (const TensorDescription& tensor : graph.tensors) {
      ASSERT_THAT(tensor.shape, ::testing::Each(::testing::Ge(0)));
      if (tensor.data == nullptr) continue;
      ASSERT_GE(tensor.data, reading.start());
      ASSERT_LE(tensor.data + tensor.bytes, reading.start() + file_size);
    }
  }
}

TEST(Damage, M2_RandomBytesGiveARefusalOrASoundModel) {
  ModelBuilder builder = Sparse().build();
  const int output = builder.quantize_channels(builder.output(kTfLiteInt8, {-1, 2}), {1, 2}, 1);
  builder.op(tflite::BuiltinOperator_RESHAPE, {builder.strings({2}, {"a", "bc"})}, {output},
             tflite::ReshapeOptionsT{{}, {1, 2}});
  builder.signature("serve", {}, {{"out", output}});
  builder.metadata("model_control_dependencies", std::string("\1\1\0", 3));
  const std::string original = builder.bytes();
  std::mt19937 random(1);
  int refused = 0;
  constexpr int kRounds = 20000;
  for (int round = 0; round < kRounds; ++round) {
    std::string bytes = original;
    for (int i = 0; i <= round % 3; ++i) {
      bytes[random() % bytes.size()] = static_cast<char>(random() % (round % 2 == 0 ? 256 : 24));
    }
    const Reading reading(bytes);
    refused += !reading.error().empty();
    expect_sound(reading, bytes.size());
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, kRounds * 9 / 10);
}

}  // namespace
}  // namespace twite::testing
