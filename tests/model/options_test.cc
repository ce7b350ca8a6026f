#include "model/reading.h"
#include "tensorflow/lite/c/builtin_op_data.h"

namespace twite::testing {
namespace {

using namespace tflite;
using ::testing::_;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

// A model of one operator, with a second subgraph for it to call.
template <class... Options>
ModelBuilder with(BuiltinOperator code, Options... options) {
  ModelBuilder builder;
  builder.op(code, {builder.tensor(kTfLiteFloat32, {1})}, {}, options...);
  builder.begin_subgraph();
  builder.tensor(kTfLiteFloat32, {1});
  return builder;
}

template <class Params>
const Params& params_of(const Reading& reading) {
  return *static_cast<const Params*>(reading.graph().operators.at(0).builtin_data.get());
}

// Only for structs that do not point into the model.
template <class Params, class... Options>
Params parse(BuiltinOperator code, Options... options) {
  return params_of<Params>(Reading(with(code, options...)));
}

TEST(Options, FieldsReachTheirPlaces) {
  EXPECT_THAT(
      parse<TfLiteConvParams>(
          BuiltinOperator_CONV_2D,
          Conv2DOptionsT{
              {}, Padding_VALID, 2, 3, ActivationFunctionType_RELU6, 4, 5, TensorType_INT64}),
      FieldsAre(kTfLitePaddingValid, 2, 3, kTfLiteActRelu6, 4, 5, kTfLiteInt64));
  // The file has depth first, and the struct has it last.
  EXPECT_THAT(parse<TfLiteConv3DParams>(
                  BuiltinOperator_CONV_3D_TRANSPOSE,
                  Conv3DOptionsT{{}, Padding_SAME, 2, 3, 4, ActivationFunctionType_RELU, 5, 6, 7}),
              FieldsAre(kTfLitePaddingSame, 3, 4, 2, 6, 7, 5, kTfLiteActRelu));
  EXPECT_THAT(parse<TfLitePoolParams>(BuiltinOperator_MAX_POOL_2D,
                                      Pool2DOptionsT{{}, Padding_SAME, 1, 2, 3, 4}),
              FieldsAre(kTfLitePaddingSame, 1, 2, 3, 4, kTfLiteActNone, _));
  EXPECT_EQ(parse<TfLiteMirrorPaddingParams>(BuiltinOperator_MIRROR_PAD, MirrorPadOptionsT()).mode,
            kTfLiteMirrorPaddingReflect);
  EXPECT_EQ(parse<TfLiteUniqueParams>(BuiltinOperator_UNIQUE, UniqueOptionsT{{}, TensorType_INT8})
                .index_out_type,
            kTfLiteInt32);
  EXPECT_THAT(parse<TfLiteRandomParams>(BuiltinOperator_MULTINOMIAL,
                                        RandomOptionsT{{}, (int64_t{1} << 32) + 5, -6}),
              FieldsAre(5, -6));
}

TEST(Options, DefaultsApplyOnlyToATableThatIsThere) {
  EXPECT_TRUE(parse<TfLiteAddParams>(BuiltinOperator_ADD, AddOptionsT()).pot_scale_int16);
  EXPECT_FALSE(parse<TfLiteAddParams>(BuiltinOperator_ADD).pot_scale_int16);
  EXPECT_FALSE(parse<TfLiteAddParams>(BuiltinOperator_ADD, SubOptionsT()).pot_scale_int16);
  EXPECT_THAT(parse<TfLiteConvParams>(BuiltinOperator_CONV_2D), FieldsAre(0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(Reading(with(BuiltinOperator_PAD, PadOptionsT())).graph().operators.at(0).builtin_data,
            nullptr);
}

TEST(Options, SomeOperatorsNeedTheirs) {
  for (const auto code : {BuiltinOperator_LSTM, BuiltinOperator_STABLEHLO_REDUCE_WINDOW,
                          BuiltinOperator_STABLEHLO_PAD, BuiltinOperator_STABLEHLO_COMPOSITE,
                          BuiltinOperator_STABLEHLO_CASE}) {
    expect_refusal(with(code),
                   EnumNameBuiltinOperator(code) + std::string("): it lacks its options"));
  }
}

TEST(Options, UnknownEnumValuesAreRefused) {
  expect_refusal(with(BuiltinOperator_MUL, MulOptionsT{{}, ActivationFunctionType{6}}),
                 "activation 6 is unknown");
  expect_refusal(with(BuiltinOperator_CONV_2D, Conv2DOptionsT{{}, Padding{-1}}),
                 "padding -1 is unknown");
  expect_refusal(with(BuiltinOperator_SHAPE, ShapeOptionsT{{}, TensorType{23}}),
                 "element type 23 is unknown");
}

TEST(Options, X6_ListsFitTheirArrays) {
  const std::vector<int> eight = {1, 2, 3, 4, 5, 6, 7, 8};
  const auto reshape =
      parse<TfLiteReshapeParams>(BuiltinOperator_RESHAPE, ReshapeOptionsT{{}, eight});
  EXPECT_THAT(reshape.shape, ::testing::ElementsAreArray(eight));
  EXPECT_EQ(reshape.num_dimensions, 8);
  expect_refusal(with(BuiltinOperator_SQUEEZE, SqueezeOptionsT{{}, std::vector<int>(9)}),
                 "9 entries, but at most 8");
  expect_refusal(
      with(BuiltinOperator_STABLEHLO_GATHER, StablehloGatherOptionsT{{}, std::vector<int64_t>(9)}),
      "9 entries, but at most 8");
  expect_refusal(with(BuiltinOperator_STABLEHLO_SCATTER,
                      StablehloScatterOptionsT{{}, false, std::vector<int64_t>(9)}),
                 "9 entries, but at most 8");
  expect_refusal(
      with(BuiltinOperator_STABLEHLO_CASE, StablehloCaseOptionsT{{}, std::vector<int>(21, 1)}),
      "21 entries, but at most 20");
}

TEST(Options, ReduceWindowFillsWhatIsMissing) {
  StablehloReduceWindowOptionsT options = {{}, {2, 3}, {4, 5}};
  options.body_subgraph_index = 1;
  const auto params =
      parse<TfLiteStablehloReduceWindowParams>(BuiltinOperator_STABLEHLO_REDUCE_WINDOW, options);
  EXPECT_THAT(params.window_strides, ElementsAre(4, 5, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(params.base_dilations, ElementsAre(1, 1, 0, 0, 0, 0, 0, 0));
  options.padding = {1, 2, 3};
  expect_refusal(with(BuiltinOperator_STABLEHLO_REDUCE_WINDOW, options), "3 entries instead of 4");
}

TEST(Options, StringsAndLongListsPointIntoTheModel) {
  const Reading composite(with(
      BuiltinOperator_STABLEHLO_COMPOSITE,
      StableHLOCompositeOptionsT{{}, "odml.norm", 1, {7, 8}, CustomOptionsFormat_FLEXBUFFERS, 3}));
  EXPECT_THAT(params_of<TfLiteStablehloCompositeParams>(composite),
              FieldsAre(::testing::StrEq("odml.norm"), 1, 3, ::testing::Pointee(7), 2));
  const Reading buckets(with(BuiltinOperator_BUCKETIZE, BucketizeOptionsT{{}, {0.5, 2}}));
  EXPECT_THAT(params_of<TfLiteBucketizeParams>(buckets), FieldsAre(2, ::testing::Pointee(0.5)));
}

}  // namespace
}  // namespace twite::testing
