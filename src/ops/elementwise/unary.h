#pragma once

#include <array>
#include <cstdint>

#include "ops/operator.h"

namespace twite::ops {

// The kernel of a function of one value, or of QUANTIZE. From 8 bits to 8 bits it is a table.
class Unary : public Kernel {
 public:
  // Whether `prepare` found a quantized 8-bit input and output.
  bool has_table() const { return has_table_; }
  // The output's byte for each byte of the input.
  const std::array<uint8_t, 256>& table() const { return table_; }

 protected:
  // `function` maps real values, in double, and must give the same on every machine.
  template <class Function>
  Status build_table(const Node& node, Function function) {
    TWITE_ASSIGN(Levels values, real_values(node.input(0)));
    for (float& value : values) value = static_cast<float>(function(double{value}));
    return store_table(values, node.output());
  }
  Status look_up(const Node& node) const;

 private:
  using Levels = std::array<float, 256>;

  static Result<Levels> real_values(Tensor input);
  Status store_table(const Levels& values, Tensor output);

  bool has_table_ = false;
  std::array<uint8_t, 256> table_{};
};

}  // namespace twite::ops
