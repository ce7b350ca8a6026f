#include "ops/elementwise/unary.h"

#include "ops/conversion/codec.h"

namespace twite::ops {

Result<Unary::Levels> Unary::real_values(Tensor input) {
  TWITE_ASSIGN(const Quantization quantization, quantization_of(input, "the input"));
  Levels values;
  for (int byte = 0; byte < 256; ++byte) {
    values[byte] = quantization.to_real(level_of(input.type(), byte));
  }
  return values;
}

Status Unary::store_table(const Levels& values, Tensor output) {
  TWITE_ASSIGN(const Rounding rounding, rounding_into(output));
  round_all(rounding, values.data(), values.size(), 1, table_.data());
  has_table_ = true;
  return {};
}

Status Unary::look_up(const Node& node) const {
  uint8_t* out = node.output().data<uint8_t>();
  for (const uint8_t byte : node.input(0).values<const uint8_t>()) *out++ = table_[byte];
  return {};
}

}  // namespace twite::ops
