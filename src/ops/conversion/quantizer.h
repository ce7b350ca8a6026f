#pragma once

#include <cstdint>
#include <optional>

#include "ops/conversion/scales.h"

namespace twite::ops {

// Writes float32 values into a tensor of one of `kRealValuedTypes`: the inverse of a Dequantizer.
class Quantizer {
 public:
  // Checks the type and the quantization against the tensor's present shape.
  static Result<Quantizer> of(const Node& node, Tensor tensor, const char* role);

  // Stores `count` values from element `first` on, which starts a byte. It does not allocate.
  void write(const Node& node, const float* values, int64_t first, int64_t count,
             Tensor tensor) const;

 private:
  void round_chunk(const Node& node, const float* values, int64_t first, int64_t count,
                   Tensor tensor) const;
  void divide_chunk(const Node& node, const float* values, int64_t first, int64_t count,
                    Tensor tensor) const;

  std::optional<Scales> scales_;
};

}  // namespace twite::ops
