#include "ops/conversion/codec.h"

#include "ops/conversion/dequantize.h"
#include "ops/elementwise/map.h"

namespace twite::ops {
namespace {

// Signed levels have the same bits as these unsigned ones.
template <class Level>
void round_to(Rounding rounding, const float* values, int64_t count, void* levels) {
  const auto to_level = [rounding](float value) { return static_cast<Level>(rounding(value)); };
  map(static_cast<Level*>(levels), count, to_level, values);
}

}  // namespace

bool holds_levels(Tensor tensor) {
  return (kQuantized | TypeSet{kTfLiteUInt16}).contains(tensor.type()) && is_quantized(tensor);
}

TfLiteType computed_type(TfLiteType stored, TypeSet direct) {
  if (direct.contains(stored)) return stored;
  return kHalfTypes.contains(stored) ? kTfLiteFloat32 : kTfLiteInt64;
}

Result<Decoder> Decoder::of_levels(Tensor tensor, const char* role) {
  Decoder decoder(tensor.type(), kTfLiteFloat32);
  TWITE_ASSIGN(decoder.quantization_, quantization_of(tensor, role));
  return decoder;
}

const void* Decoder::operator()(const void* stored, int64_t count, void* buffer) const {
  if (stored_ == computed_) return stored;
  convert(stored_, stored, computed_, buffer, count);
  if (quantization_) {
    apply_quantization(quantization_->scale, static_cast<float>(quantization_->zero_point),
                       static_cast<float*>(buffer), count);
  }
  return buffer;
}

Result<Encoder> Encoder::of_levels(Tensor output, TfLiteFusedActivation activation) {
  Encoder encoder(kTfLiteFloat32, output.type());
  TWITE_ASSIGN(encoder.rounding_, rounding_into(output, activation));
  return encoder;
}

void Encoder::operator()(const void* values, int64_t count, void* stored) const {
  if (rounding_) {
    round_all(*rounding_, static_cast<const float*>(values), count, type_bytes(stored_), stored);
  } else if (values != stored) {
    convert(computed_, values, stored_, stored, count);
  }
}

Result<Codec> Codec::of(Tensor input, Tensor output, bool levels, TypeSet direct) {
  const TfLiteType computed = levels ? kTfLiteFloat32 : computed_type(input.type(), direct);
  Codec codec{computed, Decoder(input.type(), computed), Encoder(computed, output.type())};
  if (!levels) return codec;
  TWITE_ASSIGN(codec.decode, Decoder::of_levels(input, "the input"));
  TWITE_ASSIGN(codec.encode, Encoder::of_levels(output));
  return codec;
}

void round_all(Rounding rounding, const float* values, int64_t count, size_t width, void* levels) {
  (width == 1 ? round_to<uint8_t> : round_to<uint16_t>)(rounding, values, count, levels);
}

}  // namespace twite::ops
