#include "cpu/weights/channel_constants.h"

#include <cmath>
#include <vector>

#include "base/checked.h"
#include "cpu/steps/wide_gemm.h"
#include "cpu/weights/prepared_filter.h"

namespace twite::cpu {
namespace {

// It has addends if it is exact for every sum that the filter can give.
Rectification plan_rectification(const StepSource& source, std::span<const float> multipliers) {
  constexpr int64_t kExactSums = 1 << 23;
  // Beyond that the float doubles with each further 2^23. From here it would overflow an int32.
  constexpr int64_t kConvertibleSums = 1 << 26;
  constexpr float kLeastSaturating = 256.0F / kExactSums;
  constexpr float kGreatestShort = 32000;  // The rest allows for rounding.
  const ir::Filter& filter = *source.node.filter();
  const int64_t reach = filter.size() / std::ssize(multipliers) * 255 *
                        (source.filter->has_narrow_weights() ? 128 : 255);
  const float levels_reached =
      source.filter->gain.value_or(INFINITY) * 255 *
      (source.input().quantization.scale / source.output().quantization.scale);
  bool fits_shorts = true;
  for (size_t c = 0; c < multipliers.size(); ++c) {
    const int64_t bias = filter.integer_bias[c];
    const float multiplier = multipliers[c];
    const int64_t limit = multiplier >= kLeastSaturating ? kConvertibleSums : kExactSums;
    const bool is_exact = multiplier >= 0 && multiplier < 1 && bias + reach < limit &&
                          bias - reach > -int64_t{kRectifiedOrigin};
    if (!is_exact) return {};
    fits_shorts &=
        bias + reach < kExactSums &&
        static_cast<float>(std::abs(bias)) * multiplier + levels_reached < kGreatestShort;
  }
  return {static_cast<int>(round_up(std::ssize(multipliers), source.kernels.lanes)), fits_shorts};
}

}  // namespace

ChannelConstants::ChannelConstants(const StepSource& source, std::span<const int32_t> sums,
                                   int32_t input_offset, bool may_rectify)
    : may_rectify(may_rectify) {
  const ir::Filter& filter = *source.node.filter();
  if (!source.input().holds_levels()) {
    bias = padded_copy(filter.real_bias);
    if (filter.quantization.empty()) return;
    std::vector<float> scales;
    for (const Quantization& channel : filter.quantization) scales.push_back(channel.scale);
    multipliers = padded_copy(scales);
    weight_sums = padded_copy(sums);
    return;
  }
  const size_t channels = filter.quantization.size();
  const float input_scale = source.input().quantization.scale;
  const float output_scale = source.output().quantization.scale;
  std::vector<float> factors(channels);
  for (size_t c = 0; c < channels; ++c)
    factors[c] = product_multiplier(input_scale, filter.quantization[c].scale, output_scale);
  if (may_rectify) rectification = plan_rectification(source, factors);
  const int addends = rectification.addends;
  if (addends != 0) {
    factors.resize(addends + channels);
    for (size_t c = 0; c < channels; ++c) factors[addends + c] = factors[c] * -0x1p23F;
  }
  multipliers = padded_copy(factors);
  if (filter.is_wide()) {
    split_wide_bias(filter.wide_bias, high_bias, bias);
    return;
  }
  bias = padded_copy(filter.integer_bias);
  auto* biases = bias.data<uint32_t>();
  for (size_t c = 0; c < channels; ++c) {
    if (!sums.empty()) biases[c] -= static_cast<uint32_t>(sums[c]) * input_offset;
    if (addends != 0) biases[c] += kRectifiedOrigin;
  }
}

}  // namespace twite::cpu
