#pragma once

#include "cpu/weights/prepared_filter.h"

namespace twite::cpu {

// Sets `taps` and `tap_groups`. The taps are as DepthwiseFilter describes them, or else as their
// TapGroups does, followed by the sum of each channel's taps without their zero point.
void pack_taps(const StepSource& source, const std::byte* weights, PreparedFilter& prepared);

// What one channel takes in them, without its sum.
int64_t channel_tap_bytes(const StepSource& source, TapGroups groups);
// Grouped taps are padded to a multiple of so many channels. No block splits such a group.
inline constexpr int kTapGroupChannels = 8;

}  // namespace twite::cpu
