#pragma once

// From the elements that a tensor stores to the values that a kernel computes with, and back.

#include <cstdint>
#include <optional>

#include "ops/conversion/convert.h"
#include "ops/quantization.h"

namespace twite::ops {

// The types of a function of real numbers that computes in float32. Its integers are quantized.
inline constexpr TypeSet kRealTypes = kNarrowFloatTypes | kQuantized;

// Whether the tensor's integers stand for real numbers. Wider ones with a scale reach no kernel.
bool holds_levels(Tensor tensor);

// The int8 or uint8 value that has the bits of `byte`.
inline int level_of(TfLiteType type, int byte) {
  return type == kTfLiteInt8 ? static_cast<int8_t>(byte) : byte;
}

// The type in which to compute on `stored` for a kernel that has loops for the `direct` types:
// itself if it is one, else float32 or int64.
TfLiteType computed_type(TfLiteType stored, TypeSet direct);

class Decoder {
 public:
  Decoder() = default;
  // Gives the stored numbers, whatever their quantization.
  Decoder(TfLiteType stored, TfLiteType computed) : stored_(stored), computed_(computed) {}
  // Gives the real values of a quantized tensor, as float32.
  static Result<Decoder> of_levels(Tensor tensor, const char* role);

  // Returns `count` values: `stored` itself if it needs no conversion, or else `buffer`.
  const void* operator()(const void* stored, int64_t count, void* buffer) const;

 private:
  TfLiteType stored_ = kTfLiteNoType;
  TfLiteType computed_ = kTfLiteNoType;
  std::optional<Quantization> quantization_;
};

class Encoder {
 public:
  Encoder() = default;
  Encoder(TfLiteType computed, TfLiteType stored) : computed_(computed), stored_(stored) {}
  // Rounds float32 values into a quantized tensor.
  static Result<Encoder> of_levels(Tensor output,
                                   TfLiteFusedActivation activation = kTfLiteActNone);

  // Where to compute the values: `stored` itself if they need no conversion, or else `buffer`.
  void* target(void* stored, void* buffer) const { return computed_ == stored_ ? stored : buffer; }
  void operator()(const void* values, int64_t count, void* stored) const;

 private:
  TfLiteType computed_ = kTfLiteNoType;
  TfLiteType stored_ = kTfLiteNoType;
  std::optional<Rounding> rounding_;
};

// Both directions for a kernel whose one input and output compute in the same type.
struct Codec {
  // With `levels`, through real values in float32.
  static Result<Codec> of(Tensor input, Tensor output, bool levels, TypeSet direct = kFloat32);

  TfLiteType computed = kTfLiteNoType;
  Decoder decode;
  Encoder encode;
};

// Applies `rounding` to `count` values, and stores levels of `width` bytes, which is 1 or 2.
void round_all(Rounding rounding, const float* values, int64_t count, size_t width, void* levels);

}  // namespace twite::ops
