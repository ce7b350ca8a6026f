// A refusal keeps its kind on the way from a tensor up to the model.

#include <gmock/gmock.h>

#include "model/reader.h"
#include "support/model_builder.h"
#include "tensorflow/lite/model_builder.h"

namespace twite::testing {
namespace {

Status status_of_reading(const ModelBuilder& builder, const Limits& limits = kDefaultLimits) {
  const std::string bytes = builder.bytes();
  const auto file = tflite::FlatBufferModel::BuildFromBuffer(bytes.data(), bytes.size());
  return read_model(*file->GetModel(), file->allocation(), limits).status();
}

TEST(ErrorKinds, TellAWrongModelFromAForeignOneAndFromALargeOne) {
  ModelBuilder sound;
  sound.input(kTfLiteInt8, {1, 1, 1});
  EXPECT_TRUE(status_of_reading(sound).ok());

  Limits flat = kDefaultLimits;
  flat.rank = 2;
  EXPECT_TRUE(status_of_reading(sound, flat).is(ErrorKind::kExhausted));

  ModelBuilder wrong;
  wrong.constant<float>({3}, {1});
  EXPECT_TRUE(status_of_reading(wrong).is(ErrorKind::kInvalid));

  ModelBuilder foreign;
  auto& quantization = foreign.tensor_at(foreign.input(kTfLiteInt8, {1})).quantization;
  quantization = std::make_unique<tflite::QuantizationParametersT>();
  quantization->details.Set(tflite::CustomQuantizationT());
  const Status status = status_of_reading(foreign);
  EXPECT_TRUE(status.is(ErrorKind::kUnsupported));
  EXPECT_THAT(status.message(), ::testing::StartsWith("subgraph 0: tensor 0"));
}

}  // namespace
}  // namespace twite::testing
