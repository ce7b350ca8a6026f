#pragma once

#include <span>

#include "base/aligned_buffer.h"
#include "cpu/step.h"

namespace twite::cpu {

// What each output channel does with its sum, padded with zeros to whole vectors.
struct ChannelConstants {
  // For a Conv or a Depthwise. `sums` is empty, or lets the bias allow for `input_offset`.
  ChannelConstants(const StepSource& source, std::span<const int32_t> sums, int32_t input_offset,
                   bool may_rectify);

  const std::byte* bias_at(int channel) const { return bias.data() + int64_t{channel} * 4; }
  // Null for floats.
  const float* multipliers_at(int channel) const {
    return multipliers.size() > 0 ? multipliers.data<float>() + channel : nullptr;
  }

  // Null unless the input is int16.
  const int32_t* high_bias_at(int channel) const {
    return high_bias.size() > 0 ? high_bias.data<int32_t>() + channel : nullptr;
  }

  AlignedBuffer bias;
  AlignedBuffer high_bias;    // For an int16 input, where `bias` has the low halves. See WideSums.
  AlignedBuffer multipliers;  // For a hybrid product, the weights' scales.
  // For a hybrid product only.
  AlignedBuffer weight_sums;
  bool may_rectify;
  Rectification rectification;
};

template <class List>
AlignedBuffer padded_copy(const List& values) {
  return AlignedBuffer::copy_of(values.data(), values.size() * sizeof(values[0]), kOverread);
}

}  // namespace twite::cpu
