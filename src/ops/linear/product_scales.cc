#include "ops/linear/product_scales.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/quantization.h"
#include "ops/type_sets.h"

namespace twite::ops {
namespace {

// Converters multiply the scales in float32 or in double, so the last digits may differ.
constexpr double kScaleTolerance = 1e-5;

// Unchecked. A tensor with one scale has it for every channel.
Quantization channel_at(Tensor tensor, int64_t channel) {
  const TfLiteAffineQuantization* affine = affine_of(tensor);
  if (affine == nullptr) return {tensor.raw().params.scale, tensor.raw().params.zero_point};
  const auto entry = [channel](const auto* array) {
    return array->data[std::min<int64_t>(channel, array->size - 1)];
  };
  const bool has_zero_points = affine->zero_point && affine->zero_point->size > 0;
  return {entry(affine->scale), has_zero_points ? entry(affine->zero_point) : 0};
}

double unit_of_sum(Tensor input, Tensor weights, int64_t channel) {
  return double{input.raw().params.scale} * channel_at(weights, channel).scale;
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
  const auto count = [](Tensor t) { return affine_of(t) ? affine_of(t)->scale->size : 1; };
  bool agrees = true;
  for (int c = 0; c < std::max(count(bias), count(weights)); ++c) {
    agrees &= counts_in(channel_at(bias, c), unit_of_sum(input, weights, c));
  }
  if (agrees || !bias.is_constant()) return agrees;
  std::vector<int64_t> values(bias.size());
  return read_integer_bias(input, weights, bias, values);
}

}  // namespace

bool read_integer_bias(Tensor input, Tensor weights, Tensor bias, std::span<int64_t> values) {
  // Half of the sum's range is left to the products.
  const double limit = input.type() == kTfLiteInt16 ? 0x1p62 : 0x1p30;
  for (int64_t c = 0; c < std::ssize(values); ++c) {
    values[c] = bias.index_at(c);
    const Quantization own = channel_at(bias, c);
    const double unit = unit_of_sum(input, weights, c);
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
         has_one_scale(output) && counts_in(channel_at(output, 0), unit_of_sum(input, weights, 0));
}

}  // namespace twite::ops
