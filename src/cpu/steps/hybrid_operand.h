#pragma once

#include "cpu/weights/channel_constants.h"

namespace twite::cpu {

// Makes floats the left operand of a product of integers, with eight bits over their own range.
// Pairs pass through `spare` as bytes, which may be where the floats lie.
ByteFormat quantize_operand(const Kernels& kernels, Operands kind, bool is_symmetric,
                            const std::byte* floats, int64_t length, std::byte* to,
                            std::byte* spare);

// Turns the sums of such rows with `channels` of a filter into floats. `sums` is at channel zero.
void rescale_sums(const Kernels& kernels, Operands kind, const ChannelConstants& constants,
                  std::span<const ByteFormat> rows, Span channels, OutputRows sums,
                  const Finish& finish);

}  // namespace twite::cpu
