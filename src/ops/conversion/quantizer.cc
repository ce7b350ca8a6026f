#include "ops/conversion/quantizer.h"

#include <cmath>

#include "ops/conversion/codec.h"
#include "ops/conversion/dequantize.h"

namespace twite::ops {

Result<Quantizer> Quantizer::of(const Node& node, Tensor tensor, const char* role) {
  TWITE_TRY(tensor.expect_type(kRealValuedTypes, role));
  Quantizer writer;
  if (!has_scale(tensor)) {
    TWITE_REQUIRE((kNarrowFloatTypes | kFloat8Types).contains(tensor.type()),
                  "{} needs one positive quantization scale, but has 0", role);
    return writer;
  }
  TWITE_ASSIGN(writer.scales_, Scales::of(node, tensor, role));
  return writer;
}

void Quantizer::write(const Node& node, const float* values, int64_t first, int64_t count,
                      Tensor tensor) const {
  const TfLiteType type = tensor.type();
  if (!scales_) {
    return convert(kTfLiteFloat32, values, type, element_at(tensor.bytes(), type, first), count);
  }
  const bool suits_rounding =
      !scales_->are_in_tables() && !(kIndexTypes | kFloat8Types).contains(type);
  for_chunks(count, [&](int64_t done, int64_t length) {
    suits_rounding ? round_chunk(node, values + done, first + done, length, tensor)
                   : divide_chunk(node, values + done, first + done, length, tensor);
  });
}

void Quantizer::round_chunk(const Node& node, const float* values, int64_t first, int64_t count,
                            Tensor tensor) const {
  const TfLiteType type = tensor.type();
  const auto min = static_cast<int32_t>(limits_of(type).min);
  const auto max = static_cast<int32_t>(limits_of(type).max);
  Chunk unpacked;
  std::byte* stored = element_at(tensor.bytes(), type, first);
  std::byte* levels = kPackedTypes.contains(type) ? unpacked.data<std::byte>() : stored;
  const size_t width = std::max<size_t>(type_bytes(type), 1);
  scales_->for_runs(node, first, count,
                    [&](float scale, float zero_point, int64_t offset, int64_t length) {
                      round_all({1 / scale, static_cast<int32_t>(zero_point), min, max},
                                values + offset, length, width, levels + offset * width);
                    });
  if (levels != stored) convert(kTfLiteInt8, levels, type, stored, count);
}

// For what a Rounding cannot express: wide levels, and zero points that are no integers.
void Quantizer::divide_chunk(const Node& node, const float* values, int64_t first, int64_t count,
                             Tensor tensor) const {
  const TfLiteType type = tensor.type();
  const bool is_integer = !kFloat8Types.contains(type);
  Chunk chunk;
  auto* levels = chunk.data<double>();
  scales_->for_runs(node, first, count,
                    [&](double scale, double zero_point, int64_t offset, int64_t length) {
                      for (int64_t i = offset; i < offset + length; ++i) {
                        const double level = values[i] / scale + zero_point;
                        levels[i] = is_integer ? std::rint(level) : level;
                      }
                    });
  convert(kTfLiteFloat64, levels, type, element_at(tensor.bytes(), type, first), count);
}

}  // namespace twite::ops
