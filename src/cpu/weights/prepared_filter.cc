#include "cpu/weights/prepared_filter.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "cpu/steps/winograd_safety.h"

namespace twite::cpu {
namespace {

// Trained weights hardly ever have that.
bool repeats_least_weight(const ir::Filter& filter, const std::byte* weights) {
  constexpr size_t kStep = 4;
  const char least = filter.type == ElementType::kInt8 ? '\x80' : '\0';
  const std::string_view bytes(reinterpret_cast<const char*>(weights), filter.size());
  for (size_t at = bytes.find(least, kStep); at < bytes.size(); at = bytes.find(least, at + 1)) {
    if (bytes[at - kStep] == least) return true;
  }
  return false;
}

// Longer sums take so long that their requantization hardly counts.
bool wants_gain(const ir::Filter& filter, const Kernels& kernels) {
  constexpr int64_t kMaxTerms = 256;
  return kernels.gains_by_shorts && filter.size() <= kMaxTerms * std::ssize(filter.integer_bias);
}

// A channel of a depthwise filter, which has one output, is spread over the taps.
float gain_of(const ir::Filter& filter, const std::byte* weights) {
  constexpr int64_t kChunk = 16;  // Loops of a fixed length are vectorized.
  const int64_t channels = std::ssize(filter.quantization);
  const int64_t terms = filter.size() / channels;
  const int flip = filter.type == ElementType::kInt8 ? 0x80 : 0;
  const bool is_depthwise = filter.outputs != channels;
  float gain = 0;
  for (int64_t c = 0; c < channels; ++c) {
    const auto* own = reinterpret_cast<const uint8_t*>(weights) + (is_depthwise ? c : c * terms);
    const auto zero_point = static_cast<uint8_t>(filter.quantization[c].zero_point + flip);
    const auto magnitude = [&](int64_t at) {
      return std::abs(static_cast<uint8_t>(own[at] ^ flip) - zero_point);
    };
    int sum = 0;
    int64_t i = 0;
    for (; !is_depthwise && i + kChunk <= terms; i += kChunk) {
      for (int64_t j = 0; j < kChunk; ++j) sum += magnitude(i + j);
    }
    for (; i < terms; ++i) sum += magnitude(is_depthwise ? i * channels : i);
    gain = std::max(gain, static_cast<float>(sum) * filter.quantization[c].scale);
  }
  return gain;
}

std::optional<int32_t> zero_point_correction_of(const ir::Filter& filter) {
  if (filter.quantization.empty()) return std::nullopt;
  const int32_t zero_point = filter.quantization[0].zero_point;
  for (const Quantization& channel : filter.quantization) {
    if (channel.zero_point != zero_point) return std::nullopt;
  }
  return (filter.type == ElementType::kInt8 ? 0 : 128) - zero_point;
}

std::shared_ptr<const ChannelConstants> kept_constants(const StepSource& source,
                                                       std::span<const int32_t> sums,
                                                       int32_t input_offset, bool may_rectify) {
  std::shared_ptr<const ChannelConstants>& kept = source.filter->constants;
  if (kept == nullptr || kept->may_rectify != may_rectify)
    kept = std::make_shared<const ChannelConstants>(source, sums, input_offset, may_rectify);
  return kept;
}

}  // namespace

bool examines_weights(const ir::Filter& filter, const Kernels& kernels) {
  if (filter.narrow || filter.is_wide()) return false;
  return is_8_bit_integer(filter.type)
             ? kernels.quads.adds_steps_in_shorts || wants_gain(filter, kernels)
             : filter.height == 3 && filter.width == 3;
}

PreparedFilter examine(const ir::Filter& filter, const std::byte* weights, const Kernels& kernels) {
  if (filter.narrow || filter.is_wide()) return {};
  const bool is_integer = is_8_bit_integer(filter.type);
  return {.zero_point_correction = zero_point_correction_of(filter),
          .repeats_least_weight = is_integer && kernels.quads.adds_steps_in_shorts &&
                                  repeats_least_weight(filter, weights),
          .gain = is_integer && wants_gain(filter, kernels)
                      ? std::optional(gain_of(filter, weights))
                      : std::nullopt,
          .is_designed = !is_integer && filter.height == 3 && filter.width == 3 &&
                         is_designed(filter, weights)};
}

std::shared_ptr<const ChannelConstants> channel_constants(const StepSource& source) {
  const std::optional<PackedWeights>& packed = source.filter->packed;
  return kept_constants(source, packed ? packed->sums() : std::span<const int32_t>(), 0, false);
}

std::shared_ptr<const ChannelConstants> rectifiable_constants(const StepSource& source,
                                                              std::span<const int32_t> sums,
                                                              int32_t input_offset) {
  const Rounding& rounding = source.node.finish.rounding;
  return kept_constants(source, sums, input_offset,
                        source.kernels.rectifies && source.output().is_bytes() &&
                            rounding.min == rounding.zero_point);
}

}  // namespace twite::cpu
