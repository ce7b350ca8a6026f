#pragma once

#include <cstdint>
#include <vector>

#include "ops/conversion/convert.h"
#include "ops/node.h"
#include "ops/quantization.h"

namespace twite::ops {

// The types whose elements can stand for real numbers.
inline constexpr TypeSet kRealValuedTypes = kNarrowFloatTypes | kFloat8Types | kQuantized |
                                            kPackedTypes | TypeSet{kTfLiteUInt16, kTfLiteInt32};

// The quantization of a tensor with one scale or one for each channel: each of `channels` in turn
// holds for `run` consecutive elements.
struct ChannelLayout {
  static Result<ChannelLayout> of(Tensor tensor, const char* role);

  // Calls `function(channel, offset, length)` for the runs of `count` elements from `first` on.
  // `offset` counts from `first`.
  template <class Function>
  void for_runs(int64_t first, int64_t count, Function function) const {
    size_t channel = first / run % channels.size();
    int64_t length = run - first % run;
    for (int64_t offset = 0; offset < count; offset += length, length = run) {
      function(channels[channel], offset, std::min(length, count - offset));
      if (++channel == channels.size()) channel = 0;
    }
  }

  std::vector<Quantization> channels;
  int64_t run = 1;
};

// Reads a dense tensor of one of `kRealValuedTypes` as float32. Integers have a scale for the whole
// tensor, for each channel, or for each block. It holds no pointer, so a kernel may keep it.
class Dequantizer {
 public:
  // Checks the type and the quantization. `role` names the tensor in errors.
  static Result<Dequantizer> of(const Node& node, Tensor tensor, const char* role);

  // Writes `count` elements of the same tensor, from element `first` on. It does not allocate.
  void read(const Node& node, Tensor tensor, int64_t first, int64_t count, float* out) const;

 private:
  Status use_blocks(const Node& node, Tensor tensor, const char* role);
  void scale_blocks(const Node& node, int64_t first, int64_t count, float* values) const;

  ChannelLayout layout_;
  int64_t block_size_ = 0;
  // Tensor indices, or -1.
  int block_scales_ = -1;
  int block_zero_points_ = -1;
};

// The whole of a tensor whose contents are known.
Result<std::vector<float>> dequantize(const Node& node, Tensor tensor, const char* role);

// Finishes `Quantization::to_real` for integers that are already converted to float32.
void apply_quantization(float scale, float zero_point, float* values, int64_t count);

}  // namespace twite::ops
