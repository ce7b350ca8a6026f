#pragma once

#include <memory>
#include <optional>

#include "cpu/weights/channel_constants.h"
#include "cpu/weights/packed_weights.h"
#include "cpu/weights/sparse_weights.h"

namespace twite::cpu {

// All that is learnt or made from a filter's weights. It is done once, and the steps of every shape
// share it, so that planning a shape reads no weight.
struct PreparedFilter {
  // Weights that are kept as bytes are centred on the middle of their type. This is the zero point
  // that they are then left with, negated, if that is the same for all channels.
  std::optional<int32_t> zero_point_correction;
  // Whether the least byte occurs twice, one step apart. See QuadTraits.
  bool repeats_least_weight = false;
  // Of bytes with short sums, where kernels gain by knowing it: the most that any channel's weights
  // add up to, without their signs and as real numbers.
  std::optional<float> gain;
  bool is_designed = false;  // See cpu/steps/winograd_safety.h.

  // From examining them until packing them, so that they are made once. A wide filter is never
  // packed, and keeps them.
  ir::Bytes weights;
  std::optional<PackedWeights> packed;        // Of a Conv or an Lstm.
  std::shared_ptr<const AlignedBuffer> taps;  // Of a Depthwise.
  TapGroups tap_groups = TapGroups::kNone;    // How those are packed.
  std::shared_ptr<const SparseWeights> sparse;
  std::shared_ptr<const ChannelConstants> constants;

  // Whether the weights less their zero point all fit in int8.
  bool has_narrow_weights() const { return zero_point_correction == 0; }
};

// Whether `examine` reads the weights. If not, they may be null.
bool examines_weights(const ir::Filter& filter, const Kernels& kernels);
// Fills in what `weights` show, but packs nothing.
PreparedFilter examine(const ir::Filter& filter, const std::byte* weights, const Kernels& kernels);

// The constants of a step's filter.
std::shared_ptr<const ChannelConstants> channel_constants(const StepSource& source);
// The same for a kernel that takes a Rectification. `input_offset` and `sums` are as for
// ChannelConstants.
std::shared_ptr<const ChannelConstants> rectifiable_constants(const StepSource& source,
                                                              std::span<const int32_t> sums,
                                                              int32_t input_offset);

}  // namespace twite::cpu
