#include "ops/conversion/dequantize.h"

#include "ops/elementwise/map.h"

namespace twite::ops {

Result<Dequantizer> Dequantizer::of(const Node& node, Tensor tensor, const char* role,
                                    float level_offset) {
  TWITE_TRY(tensor.expect_type(kRealValuedTypes, role));
  Dequantizer reader;
  reader.level_offset_ = level_offset;
  if ((kNarrowFloatTypes | kFloat8Types).contains(tensor.type()) && !has_scale(tensor)) {
    return reader;
  }
  TWITE_ASSIGN(reader.scales_, Scales::of(node, tensor, role));
  return reader;
}

void Dequantizer::read(const Node& node, Tensor tensor, int64_t first, int64_t count,
                       float* out) const {
  if (count == 0) return;
  read_stored(tensor, first, count, out);
  if (!scales_) return;
  scales_->for_runs(node, first, count,
                    [&](float scale, float zero_point, int64_t offset, int64_t length) {
                      apply_quantization(scale, zero_point - level_offset_, out + offset, length);
                    });
}

Result<std::vector<float>> dequantize(const Node& node, Tensor tensor, const char* role,
                                      float level_offset) {
  TWITE_ASSIGN(const Dequantizer reader, Dequantizer::of(node, tensor, role, level_offset));
  std::vector<float> values(tensor.size());
  reader.read(node, tensor, 0, tensor.size(), values.data());
  return values;
}

void apply_quantization(float scale, float zero_point, float* values, int64_t count) {
  map(
      values, count, [=](float level) { return (level - zero_point) * scale; }, values);
}

}  // namespace twite::ops
