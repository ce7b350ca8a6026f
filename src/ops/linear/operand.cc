#include "ops/linear/operand.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "ops/dispatch.h"
#include "ops/lanes.h"
#include "ops/linear/weights.h"

namespace twite::ops {
namespace {

template <class Stored, class Factor>
void subtract(const Stored* __restrict values, int64_t count, int32_t zero_point,
              Factor* __restrict factors) {
  const int64_t whole = whole_chunks<16>(count);
  for (int64_t i = 0; i < whole; ++i) factors[i] = static_cast<Factor>(values[i] - zero_point);
  for (int64_t i = whole; i < count; ++i) factors[i] = static_cast<Factor>(values[i] - zero_point);
}

template <class Factor>
void swap_axes(const Factor* from, int64_t count, AxisSwap swap, Factor* to) {
  const int64_t step = swap.second * swap.inner;
  for (const Factor* end = from + count; from != end; from += swap.first * step) {
    for (int64_t column = 0; column < step; column += swap.inner) {
      for (int64_t row = 0; row < swap.first; ++row) {
        for (int64_t i = 0; i < swap.inner; ++i) *to++ = from[row * step + column + i];
      }
    }
  }
}

}  // namespace

void Operand::prepare_plain(AxisSwap swap) {
  channels_.assign(1, Quantization{});
  swap_ = swap;
  dequantizer_.reset();
  is_reinterpreted_ = false;
  constant_ = nullptr;
}

Status Operand::prepare_real(const Node& node, Tensor tensor, const char* role, AxisSwap swap,
                             float level_offset) {
  prepare_plain(swap);
  if (tensor.type() == kTfLiteFloat32) return {};
  TWITE_SUPPORT_ONLY(tensor.raw().sparsity == nullptr, "{} of type {} cannot be sparse here", role,
                     tensor.type());
  TWITE_ASSIGN(dequantizer_, Dequantizer::of(node, tensor, role, level_offset));
  return {};
}

Status Operand::prepare_quantized(Tensor tensor, int channel_axis, const char* role,
                                  AxisSwap swap) {
  prepare_plain(swap);
  TWITE_SUPPORT_ONLY(tensor.raw().sparsity == nullptr || type_bytes(tensor.type()) > 0,
                     "{} of type {} cannot be sparse here", role, tensor.type());
  if (channel_axis == kNoAxis) {
    TWITE_ASSIGN(channels_[0], quantization_of(tensor, role));
    return {};
  }
  TWITE_ASSIGN(channels_, channel_quantization_of(tensor, channel_axis, role));
  channel_stride_ = tensor.shape().size(channel_axis + 1, tensor.rank());
  return {};
}

// Read as int8, a flipped level is 128 too low.
void Operand::flip_top_bit() {
  reinterpret_as_int8();
  for (Quantization& channel : channels_) channel.zero_point -= 128;
}

template <class Factor>
const Factor* Operand::to_factors(const Node& node, Tensor tensor, Scratch& storage) const {
  if constexpr (std::is_same_v<Factor, float>) {
    if (!dequantizer_) return reinterpret_cast<const float*>(dense_weights(tensor, storage));
    auto* factors = storage.reserve<float>(tensor.size());
    dequantizer_->read(node, tensor, 0, tensor.size(), factors);
    return factors;
  } else {
    const int64_t count = tensor.size();
    const int64_t run = channels_.size() == 1 ? count : channel_stride_;
    // Packed values that change are unpacked behind the factors, so that no later call allocates.
    const bool unpacks_often = !tensor.is_constant() && kPackedTypes.contains(tensor.type());
    auto* factors = storage.reserve<Factor>(unpacks_often ? 2 * count : count);
    Scratch once;
    const void* values = factors + count;
    if (unpacks_often) {
      convert(tensor.type(), tensor.bytes(), unpacked_type(tensor.type()), factors + count, count);
    } else {
      values = dense_weights(tensor, once);
    }
    const TfLiteType type = is_reinterpreted_ ? kTfLiteInt8 : unpacked_type(tensor.type());
    for_type<int8_t, uint8_t, int16_t>(type, [&]<class Stored>() {
      for (int64_t at = 0; at < count;) {
        for (const Quantization& channel : channels_) {
          subtract(static_cast<const Stored*>(values) + at, run, channel.zero_point, factors + at);
          at += run;
        }
      }
    });
    return factors;
  }
}

template <class Factor>
const Factor* Operand::load(const Node& node, Tensor tensor) {
  if (constant_ != nullptr) return static_cast<const Factor*>(constant_);
  const bool swaps = swap_.first > 1 && swap_.second > 1;
  const Factor* factors = to_factors<Factor>(node, tensor, swaps ? unswapped_ : values_);
  if (swaps) {
    auto* swapped = values_.reserve<Factor>(tensor.size());
    swap_axes(factors, tensor.size(), swap_, swapped);
    factors = swapped;
  }
  // A constant that is read in place is not remembered, because a folded one may move.
  if (tensor.is_constant() && factors == values_.data<Factor>()) {
    constant_ = factors;
    unswapped_ = Scratch();
  }
  return factors;
}

template const float* Operand::load(const Node&, Tensor);
template const int16_t* Operand::load(const Node&, Tensor);
template const int32_t* Operand::load(const Node&, Tensor);

float quantize_row(const float* values, int64_t count, bool symmetric, int16_t* factors) {
  float low = 0;
  float high = 0;
  bool is_finite = true;
  for (int64_t i = 0; i < count; ++i) {
    is_finite &= std::isfinite(values[i]);
    low = std::min(low, values[i]);
    high = std::max(high, values[i]);
  }
  const float scale = symmetric ? std::max(high, -low) / 127 : (high - low) / 255;
  Rounding rounding = {.multiplier = scale > 0 ? 1 / scale : 0, .min = 0, .max = 255};
  const int32_t steps_below_zero = symmetric ? 127 : rounding(-low);
  rounding.min = -steps_below_zero;
  rounding.max = 255 - steps_below_zero;
  for (int64_t i = 0; i < count; ++i) factors[i] = static_cast<int16_t>(rounding(values[i]));
  return is_finite ? scale : std::numeric_limits<float>::quiet_NaN();
}

}  // namespace twite::ops
