#include "ops/linear/product.h"

#include <algorithm>
#include <type_traits>

#include "ops/dispatch.h"
#include "ops/elementwise/fused.h"
#include "ops/elementwise/map.h"
#include "ops/linear/product_scales.h"

namespace twite::ops {
namespace {

constexpr TypeSet kNarrowWeights = kQuantized8 | kPackedTypes;

}  // namespace

Status Product::prepare(const Node& node, const Layout& layout, const Shape& output_shape) {
  layout_ = layout;
  layout_.activation = clamp_or_none(layout.activation);
  channels_ = output_shape.back();
  const Tensor bias = node.input(layout.bias);
  TWITE_REQUIRE(!bias || bias.size() == channels_,
                "the bias has shape {}, but there are {} output channels", bias.shape(), channels_);
  const TfLiteType type = node.input(layout.input).type();
  const bool is_float = kNarrowFloatTypes.contains(type);
  TWITE_TRY(is_float ? prepare_float(node) : prepare_integer(node));
  return node.set_output(0, is_float ? type : node.output().type(), output_shape);
}

Status Product::prepare_float(const Node& node) {
  const Tensor weights = node.input(layout_.weights);
  TWITE_TRY(weights.expect_type(kRealValuedTypes, "the weight tensor"));
  if (const Tensor bias = node.input(layout_.bias)) {
    TWITE_TRY(bias.expect_type(kNarrowFloatTypes, "the bias"));
    TWITE_TRY(bias_.prepare_real(node, bias, "the bias"));
  }
  TWITE_ASSIGN(clamp_, clamp_for(layout_.activation));
  TWITE_TRY(input_.prepare_real(node, node.input(layout_.input), "the input", layout_.input_swap));
  if (!kNarrowWeights.contains(weights.type()) || layout_.level_offset != 0 ||
      !is_scaled_by_channel(weights, layout_.channel_axis)) {
    arithmetic_ = Arithmetic::kFloat;
    return weights_.prepare_real(node, weights, "the weight tensor", layout_.weights_swap,
                                 layout_.level_offset);
  }
  arithmetic_ = Arithmetic::kHybrid;
  TWITE_TRY(weights_.prepare_quantized(weights, layout_.channel_axis, "the weight tensor",
                                       layout_.weights_swap));
  if (layout_.flips_top_bit) {
    weights_.flip_top_bit();
  } else if (holds_int8_bits(weights)) {
    weights_.reinterpret_as_int8();
  }
  return {};
}

Status Product::prepare_integer(const Node& node) {
  const Tensor input = node.input(layout_.input);
  const Tensor weights = node.input(layout_.weights);
  const bool is_wide = input.type() == kTfLiteInt16;
  arithmetic_ = is_wide ? Arithmetic::kInteger16 : Arithmetic::kInteger8;
  TWITE_TRY(weights.expect_type(is_wide ? kNarrowWeights | kQuantized : kNarrowWeights,
                                "the weight tensor"));
  if (const Tensor bias = node.input(layout_.bias)) {
    TWITE_TRY(bias.expect_type(kIndexTypes, "the bias"));
  }
  const bool gives_sums = node.output().type() == kTfLiteInt32 && layout_.bias == kNoBias;
  if (gives_sums && !has_scale(input) && !has_scale(weights)) {
    TWITE_REQUIRE(!has_scale(node.output()), "the output has a scale, but the inputs have none");
    input_.prepare_plain(layout_.input_swap);
    weights_.prepare_plain(layout_.weights_swap);
    return {};
  }
  TWITE_TRY(input_.prepare_quantized(input, Operand::kNoAxis, "the input", layout_.input_swap));
  TWITE_TRY(weights_.prepare_quantized(weights, layout_.channel_axis, "the weight tensor",
                                       layout_.weights_swap));
  if (layout_.flips_top_bit) weights_.flip_top_bit();
  if (gives_sums) return {};
  TWITE_ASSIGN(rounding_, rounding_into(node.output(), layout_.activation));
  multipliers_.clear();
  for (const Quantization& channel : weights_.quantization()) {
    multipliers_.push_back(product_multiplier(input_.quantization()[0].scale, channel.scale,
                                              node.output().raw().params.scale));
  }
  return {};
}

void Product::begin(const Node& node) {
  output_ = node.output();
  const Tensor bias = node.input(layout_.bias);
  if (kNarrowFloatTypes.contains(output_.type())) {
    real_bias_ = bias ? bias_.load<float>(node, bias) : zeros_.reserve<float>(channels_);
  } else {
    integer_bias_.assign(channels_, 0);
    // The guard has made sure that it fits.
    if (bias)
      read_integer_bias(node.input(layout_.input), node.input(layout_.weights), bias,
                        integer_bias_);
  }
}

const int16_t* Product::load_narrow(const Node& node, Tensor input) {
  if (arithmetic_ == Arithmetic::kInteger8) return input_.load<int16_t>(node, input);
  const float* values = input_.load<float>(node, input);
  const int64_t count = input.size();
  auto* factors = quantized_input_.reserve<int16_t>(count);
  row_scales_.clear();
  for (int64_t at = 0; at < count; at += layout_.row_size) {
    row_scales_.push_back(quantize_row(values + at, layout_.row_size, false, factors + at));
  }
  return factors;
}

template <class Sum>
void Product::store_integers(const Sum* sums, int64_t position) const {
  const auto total = [sums, bias = integer_bias_.data()](int64_t c) {
    return static_cast<std::make_signed_t<Sum>>(sums[c] + static_cast<Sum>(bias[c]));
  };
  const int64_t channels = channels_;
  // The low byte of an int8 result is stored as any other byte.
  const TfLiteType type = output_.type() == kTfLiteInt8 ? kTfLiteUInt8 : output_.type();
  for_type<uint8_t, int16_t, int32_t>(type, [&]<class T>() {
    T* results = output_.data<T>() + position * channels;
    const float* multipliers = multipliers_.data();
    Rounding rounding = rounding_;
    for (int64_t c = 0; c < channels; ++c) {
      if constexpr (std::is_same_v<T, int32_t>) {
        results[c] = static_cast<T>(total(c));
      } else {
        rounding.multiplier = multipliers[c];
        results[c] = static_cast<T>(rounding(static_cast<float>(total(c))));
      }
    }
  });
}

void Product::store(float* sums, int64_t position, int64_t /*row*/) const {
  std::byte* results = element_at(output_.bytes(), output_.type(), position * channels_);
  const bool narrows = output_.type() != kTfLiteFloat32;
  map(
      narrows ? sums : reinterpret_cast<float*>(results), channels_,
      [clamp = clamp_](float sum, float bias) { return clamp(sum + bias); }, sums, real_bias_);
  if (narrows) convert(kTfLiteFloat32, sums, output_.type(), results, channels_);
}

void Product::store(const uint32_t* sums, int64_t position, int64_t row) {
  if (arithmetic_ == Arithmetic::kInteger8) return store_integers(sums, position);
  auto* scaled = scaled_.reserve<float>(channels_);
  // An input without elements has no rows, and its sums are zero.
  const float row_scale = row_scales_.empty() ? 0 : row_scales_[row];
  for (int64_t c = 0; c < channels_; ++c) {
    const float scale = row_scale * weights_.quantization()[c].scale;
    scaled[c] = static_cast<float>(static_cast<int32_t>(sums[c])) * scale;
  }
  store(scaled, position, row);
}

void Product::store(const uint64_t* sums, int64_t position, int64_t /*row*/) const {
  store_integers(sums, position);
}

template <class Factor>
void Product::multiply_rows(const Factor* input, int64_t first, int64_t count,
                            const Factor* weights, int64_t position) {
  const int64_t depth = layout_.row_size;
  auto* sums = sums_.reserve<SumOf<Factor>>(std::min<int64_t>(count, kRowsAtOnce) * channels_);
  for (int64_t done = 0; done < count; done += kRowsAtOnce) {
    const int64_t rows = std::min<int64_t>(count - done, kRowsAtOnce);
    multiply<Factor>({input + (first + done) * depth, rows}, {weights, channels_}, depth, sums,
                     channels_);
    for (int64_t i = 0; i < rows; ++i) {
      store(sums + i * channels_, position + done + i, first + done + i);
    }
  }
}

template void Product::multiply_rows(const float*, int64_t, int64_t, const float*, int64_t);
template void Product::multiply_rows(const int16_t*, int64_t, int64_t, const int16_t*, int64_t);
template void Product::multiply_rows(const int32_t*, int64_t, int64_t, const int32_t*, int64_t);

}  // namespace twite::ops
