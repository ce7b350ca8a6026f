#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/conversion/dequantize.h"
#include "ops/linear/scratch.h"
#include "ops/quantization.h"

namespace twite::ops {

// Turns each [first, second, inner] block of an array into [second, first, inner].
struct AxisSwap {
  int64_t first = 1;
  int64_t second = 1;
  int64_t inner = 1;
};

// One side of a sum of products, as the factors of matrix.h: dense, in the order in which it is
// read, and without its zero point.
class Operand {
 public:
  // For integers that are used as they are stored.
  void prepare_plain(AxisSwap swap = {});
  // For a tensor that is read as float32, whatever stands for those numbers in it.
  Status prepare_real(const Node& node, Tensor tensor, const char* role, AxisSwap swap = {},
                      float level_offset = 0);
  // For a quantized tensor with one scale, or, if `channel_axis` is an axis, one for each index
  // along it.
  static constexpr int kNoAxis = -1;
  Status prepare_quantized(Tensor tensor, int channel_axis, const char* role, AxisSwap swap = {});
  // Reads uint8 values as the int8 ones of the same bits; see `holds_int8_bits`.
  void reinterpret_as_int8() { is_reinterpreted_ = true; }
  // Reads uint8 values with their top bit flipped, as shuffled weights are stored.
  void flip_top_bit();

  // One for each channel; a single one for kNoAxis.
  const std::vector<Quantization>& quantization() const { return channels_; }

  // The factors are float after `prepare_real`, and otherwise integers. A constant is converted
  // only once.
  template <class Factor>
  const Factor* load(const Node& node, Tensor tensor);

 private:
  template <class Factor>
  const Factor* to_factors(const Node& node, Tensor tensor, Scratch& storage) const;

  std::vector<Quantization> channels_;
  int64_t channel_stride_ = 0;
  AxisSwap swap_;
  std::optional<Dequantizer> dequantizer_;
  bool is_reinterpreted_ = false;
  const void* constant_ = nullptr;
  Scratch values_;
  Scratch unswapped_;
};

// Quantizes `count` values to int8 over their own range, as hybrid operators do with their input.
// Writes them without the zero point, and returns the scale, which is NaN unless all are finite.
float quantize_row(const float* values, int64_t count, bool symmetric, int16_t* factors);

}  // namespace twite::ops
