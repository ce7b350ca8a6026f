#include "ops/linear/product_scales.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/quantization.h"
#include "ops/type_sets.h"
#include "runtime/int_array.h"

namespace twite::ops {
namespace {

// Converters multiply the scales in float32 or in double, so the last digits may differ.
constexpr double kScaleTolerance = 1e-5;

// A tensor's quantization by channel, unchecked. One scale or zero point serves every channel.
class Channels {
 public:
  explicit Channels(Tensor tensor)
      : scales_(&tensor.raw().params.scale, 1), zero_points_(&tensor.raw().params.zero_point, 1) {
    const TfLiteAffineQuantization* affine = affine_of(tensor);
    if (affine == nullptr) return;
    scales_ = {&affine->scale->data[0], static_cast<size_t>(affine->scale->size)};
    zero_points_ = ints_of(affine->zero_point);
  }

  size_t listed() const { return scales_.size(); }
  float scale(size_t channel) const { return scales_[std::min(channel, scales_.size() - 1)]; }
  Quantization operator[](size_t channel) const {
    if (zero_points_.empty()) return {scale(channel), 0};
    return {scale(channel), zero_points_[std::min(channel, zero_points_.size() - 1)]};
  }

 private:
  std::span<const float> scales_;
  std::span<const int> zero_points_;
};

double unit_of_sum(Tensor input, const Channels& weights, size_t channel) {
  return double{input.raw().params.scale} * weights.scale(channel);
}

// A scale that is missing, or that underflowed when it was computed, stands for the unit.
bool counts_in(Quantization quantization, double unit) {
  return !std::isnormal(quantization.scale) ||
         (quantization.zero_point == 0 &&
          std::abs(quantization.scale - unit) <= kScaleTolerance * std::abs(unit));
}

bool is_native_bias(Tensor input, Tensor weights, Tensor bias) {
  if (!bias || (!has_scale(bias) && !kFloatTypes.contains(bias.type()))) return true;
  if (!kIndexTypes.contains(bias.type()) || has_scale_table(bias)) return false;
  // Beyond the longer list of scales, nothing changes from one channel to the next.
  const Channels of_bias(bias);
  const Channels of_weights(weights);
  bool agrees = true;
  for (size_t c = 0; c < std::max(of_bias.listed(), of_weights.listed()); ++c)
    agrees &= counts_in(of_bias[c], unit_of_sum(input, of_weights, c));
  if (agrees || !bias.is_constant()) return agrees;
  std::vector<int64_t> values(bias.size());
  return read_integer_bias(input, weights, bias, values);
}

}  // namespace

bool read_integer_bias(Tensor input, Tensor weights, Tensor bias, std::span<int64_t> values) {
  // Half of the sum's range is left to the products.
  const double limit = input.type() == kTfLiteInt16 ? 0x1p62 : 0x1p30;
  const Channels of_bias(bias);
  const Channels of_weights(weights);
  for (int64_t c = 0; c < std::ssize(values); ++c) {
    values[c] = bias.index_at(c);
    const Quantization own = of_bias[c];
    const double unit = unit_of_sum(input, of_weights, c);
    if (counts_in(own, unit)) continue;
    const double real = (static_cast<double>(values[c]) - own.zero_point) * own.scale;
    const double rescaled = real == 0 ? 0 : std::rint(real / unit);
    if (!(std::abs(rescaled) <= limit)) return false;
    values[c] = static_cast<int64_t>(rescaled);
  }
  return true;
}

bool is_scaled_by_channel(Tensor weights, int channel_axis) {
  const TfLiteAffineQuantization* affine = affine_of(weights);
  return !has_scale_table(weights) &&
         (!affine || affine->scale->size == 1 || affine->quantized_dimension == channel_axis);
}

bool holds_int8_bits(Tensor weights) {
  if (weights.type() != kTfLiteUInt8 || has_scale_table(weights)) return false;
  const TfLiteAffineQuantization* affine = affine_of(weights);
  if (affine == nullptr || affine->zero_point == nullptr) {
    return weights.raw().params.zero_point == 0;
  }
  const int* zero_points = affine->zero_point->data;
  return std::all_of(zero_points, zero_points + affine->zero_point->size,
                     [](int zero_point) { return zero_point == 0; });
}

bool is_native_product(Tensor input, Tensor weights, int channel_axis, Tensor bias, Tensor output) {
  if (kFloatTypes.contains(input.type())) return !has_scale(output) && !(bias && has_scale(bias));
  if (!has_scale(input)) return true;  // Product names what is missing.
  const TypeSet weight_types =
      kPackedTypes | (input.type() == kTfLiteInt16 ? kQuantized : kQuantized8);
  const bool suits_output = has_scale(output)
                                ? has_one_scale(output) && kQuantized.contains(output.type())
                                : !kFloatTypes.contains(output.type());
  return has_one_scale(input) && weight_types.contains(weights.type()) &&
         is_scaled_by_channel(weights, channel_axis) && suits_output &&
         is_native_bias(input, weights, bias);
}

bool holds_raw_sums(Tensor input, Tensor weights, Tensor output) {
  return output.type() == kTfLiteInt32 && has_one_scale(input) && has_one_scale(weights) &&
         has_one_scale(output) &&
         counts_in(Channels(output)[0], unit_of_sum(input, Channels(weights), 0));
}

}  // namespace twite::ops
