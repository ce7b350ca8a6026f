// The layers of a Network that have weights.

#include <cmath>
#include <limits>

#include "base/float16.h"
#include "cpu/harness/building.h"
#include "model/tensor_type.h"

namespace twite::testing {
namespace {

std::string random_halves(Random& random, int count, float gain) {
  std::vector<uint16_t> halves(count);
  for (uint16_t& half : halves) half = to_float16(random.real(-2, 2) * gain);
  return bytes_of(halves);
}

std::string integer_biases(Random& random, int count, int spread, bool are_huge) {
  Ints biases(count);
  for (int& bias : biases) {
    const auto near_the_ends = std::numeric_limits<int32_t>::max() + random.bits() % 2;
    const uint64_t centre = !are_huge ? 0 : random.one_in(2) ? near_the_ends : random.bits();
    bias = static_cast<int32_t>(centre + random.between(-spread, spread));
  }
  return bytes_of(biases);
}

// Keeps some of the entries of a matrix, from a third to a twentieth, singly or in runs of four.
// `count` becomes their number.
std::unique_ptr<tflite::SparsityParametersT> random_sparsity(Random& random, const Ints& shape,
                                                             int& count) {
  const int rarity = random.pick({3, 5, 20});
  const int run = random.pick({1, 4});
  Ints segments = {0};
  Ints columns;
  for (int row = 0; row < shape[0]; ++row) {
    bool keeps = false;
    for (int column = 0; column < shape[1]; ++column) {
      if (column % run == 0) keeps = columns.empty() || random.one_in(rarity);
      if (keeps) columns.push_back(column);
    }
    segments.push_back(static_cast<int>(columns.size()));
  }
  count = segments.back();
  auto sparsity = std::make_unique<tflite::SparsityParametersT>();
  sparsity->traversal_order = {0, 1};
  auto& levels = sparsity->dim_metadata;
  levels.emplace_back(std::make_unique<tflite::DimensionMetadataT>())->dense_size = shape[0];
  levels.emplace_back(std::make_unique<tflite::DimensionMetadataT>())->format =
      tflite::DimensionType_SPARSE_CSR;
  levels[1]->array_segments.Set(tflite::Int32VectorT{{}, segments});
  levels[1]->array_indices.Set(tflite::Int32VectorT{{}, columns});
  return sparsity;
}

}  // namespace

// Signed weights have a scale for each channel or for all, and seldom a zero point.
void Network::quantize_weights(const Tensor& tensor, float scale, int channel_axis,
                               std::optional<int> zero_point) {
  if (zero_point) {
    quantized(tensor, scale, *zero_point);
  } else if (tensor.type == kTfLiteUInt8) {
    quantized(tensor, scale, random.one_in(3) ? 128 : random.between(100, 156));
  } else if (channel_axis < 0 || random.one_in(3)) {
    quantized(tensor, scale, !is_16x8 && random.one_in(4) ? random.between(-2, 1) : 0);
  } else {
    std::vector<float> scales(tensor.shape[channel_axis]);
    for (float& channel : scales) channel = scale * random.real(0.5F, 1.5F);
    builder_->quantize_channels(tensor.index, scales, channel_axis);
  }
}

Tensor Network::wide_bias(int channels, int depth, TfLiteType type, const Weights& weights) {
  const bool cancels = weights.values == Values::kLeast || weights.values == Values::kGreatest;
  const int64_t weight = weights.values == Values::kLeast ? -(1 << (type_bits(type) - 1)) : -1;
  std::vector<int64_t> biases(channels);
  for (int64_t& bias : biases) {
    const auto any = static_cast<int64_t>(random.bits());
    bias =
        cancels ? weight * 32768 * depth + (any >> 49) : any >> (weights.have_huge_bias ? 16 : 41);
  }
  if (cancels || weights.have_huge_bias || random.one_in(2))
    return stored(kTfLiteInt64, {channels}, bytes_of(biases));
  return stored(kTfLiteInt32, {channels}, bytes_of(Ints(biases.begin(), biases.end())));
}

Network::Factors Network::factors(const Tensor& x, const Tensor& y, const Ints& shape,
                                  int channel_axis, int depth, const Weights& weights) {
  const bool is_wide = x.type == kTfLiteInt16;
  const TfLiteType type = weights.type != kTfLiteNoType ? weights.type
                          : is_wide                     ? kTfLiteInt8
                                                        : x.type;
  const float gain = 1 / std::sqrt(static_cast<float>(depth));
  const bool are_greatest = weights.values == Values::kGreatest;
  const bool are_equal = are_greatest || weights.values == Values::kLeast;
  int count = size_of(shape);
  auto sparsity = weights.are_sparse ? random_sparsity(random, shape, count) : nullptr;
  const std::string bytes = type == kTfLiteFloat16
                                ? random_halves(random, count, gain)
                                : random.elements(type, count, weights.values, gain);
  const Tensor filter = weights.are_constant ? stored(type, shape, bytes) : input(type, shape);
  if (!weights.are_constant) inputs_.back().bytes = bytes;
  builder_->tensor_at(filter.index).sparsity = std::move(sparsity);

  if (!kFloatTypes.contains(type)) {
    float scale = std::ldexp(gain, 2 - type_bits(type));
    if (weights.have_huge_bias) scale = y.scale / x.scale * (is_wide ? 0x1p-33F : 0x1p-25F);
    if (are_greatest) scale = y.scale / x.scale / static_cast<float>(depth * 255 * 5);
    if (weights.multiplier) scale = y.scale / x.scale * *weights.multiplier;
    if (are_equal && is_wide) scale = y.scale / x.scale;
    quantize_weights(filter, scale, weights.are_constant ? channel_axis : -1,
                     are_equal ? 0 : weights.zero_point);
  }
  const int channels = shape[channel_axis];
  if (is_wide) return {filter, wide_bias(channels, depth, type, weights)};
  if (weights.values == Values::kPositive)
    return {filter, stored(x.type, {channels}, bytes_of(std::vector<float>(channels)))};
  if (x.type == kTfLiteFloat32) {
    const bool are_whole = weights.values == Values::kWhole;
    return {filter, constant(x.type, {channels}, are_whole ? Values::kWhole : Values::kOrdinary)};
  }
  const int spread = static_cast<int>(1000 / gain);
  return {filter, stored(kTfLiteInt32, {channels},
                         integer_biases(random, channels, spread, weights.have_huge_bias))};
}

Tensor Network::convolution(const Tensor& x, int channels, const Window& window,
                            Activation activation, const Weights& weights, int groups) {
  const Tensor y = fresh(x.type, slid_shape(x.shape, window, channels));
  const Ints shape = {channels, window.rows.taps, window.columns.taps, x.channels() / groups};
  const auto [filter, bias] = factors(x, y, shape, 0, size_of(shape) / channels, weights);
  return add(kTfLiteBuiltinConv2d, {x, filter, bias}, y,
             sliding<tflite::Conv2DOptionsT>(window, activation));
}

Tensor Network::depthwise(const Tensor& x, const Window& window, Activation activation,
                          const Weights& weights, int multiplier) {
  const Tensor y = fresh(x.type, slid_shape(x.shape, window, x.channels() * multiplier));
  const Ints shape = {1, window.rows.taps, window.columns.taps, y.channels()};
  const auto [filter, bias] = factors(x, y, shape, 3, shape[1] * shape[2], weights);
  auto options = sliding<tflite::DepthwiseConv2DOptionsT>(window, activation);
  options.depth_multiplier = multiplier;
  return add(kTfLiteBuiltinDepthwiseConv2d, {x, filter, bias}, y, options);
}

Tensor Network::transposed_convolution(const Tensor& x, const Ints& shape, const Window& window,
                                       Activation activation, bool is_custom) {
  Tensor y = fresh(x.type, shape);
  const Ints filter_shape = {y.channels(), window.rows.taps, window.columns.taps, x.channels()};
  const int depth = size_of(filter_shape) / y.channels();
  const auto [filter, bias] = factors(x, y, filter_shape, 0, depth, {});
  if (is_custom) {
    const std::string options =
        bytes_of(Ints{window.pads ? 1 : 2, window.columns.stride, window.rows.stride});
    builder_->operator_at(add(kTfLiteBuiltinCustom, {x, filter, bias}, {y}))
        .custom_options.assign(options.begin(), options.end());
    return y;
  }
  Tensors inputs = {list(shape), filter, x};
  if (random.one_in(2)) inputs.push_back(bias);
  return add(kTfLiteBuiltinTransposeConv, inputs, y,
             sliding<tflite::TransposeConvOptionsT>(window, activation));
}

Tensor Network::fully_connected(const Tensor& x, int depth, int channels, Activation activation,
                                const Weights& weights) {
  auto options = activated<tflite::FullyConnectedOptionsT>(activation);
  options.keep_num_dims = x.channels() == depth;
  Ints shape = options.keep_num_dims ? x.shape : Ints{size_of(x.shape) / depth, 0};
  shape.back() = channels;
  const Tensor y = fresh(x.type, shape);
  const auto [filter, bias] = factors(x, y, {channels, depth}, 0, depth, weights);
  Tensors inputs = {x, filter};
  // Computed weights with an integer bias are left to the plain kernel.
  const bool takes_bias = weights.are_constant || x.type == kTfLiteFloat32;
  if (takes_bias && !random.one_in(4)) inputs.push_back(bias);
  return add(kTfLiteBuiltinFullyConnected, inputs, y, options);
}

Tensor Network::narrow_product(const Tensor& x, int channels, const NarrowWeights& weights) {
  const Ints shape = {channels, x.channels()};
  const float gain = 1 / std::sqrt(static_cast<float>(x.channels()));
  const float scale = std::ldexp(gain, 1 - type_bits(weights.type));
  const auto random_tensor = [&](TfLiteType type, const Ints& own, float size) {
    return stored(type, own,
                  type == kTfLiteFloat16
                      ? random_halves(random, size_of(own), size)
                      : random.elements(type, size_of(own), Values::kOrdinary, size));
  };
  Tensor filter = random_tensor(weights.type, shape, gain);
  if (weights.block > 0) {
    const Ints grid = {channels, (x.channels() - 1) / weights.block + 1};
    tflite::BlockwiseQuantizationT blocks;
    blocks.scales = random_tensor(weights.scale_type, grid, scale).index;
    blocks.zero_points =
        weights.has_zero_points ? random_tensor(kTfLiteFloat32, grid, 1).index : -1;
    blocks.block_shape = {1, weights.block};
    auto& quantization = builder_->tensor_at(filter.index).quantization;
    quantization = std::make_unique<tflite::QuantizationParametersT>();
    quantization->details.Set(std::move(blocks));
  } else if (weights.type != kTfLiteFloat16) {
    quantize_weights(filter, scale, 0, std::nullopt);
  }
  if (weights.is_dequantized) filter = convert(kTfLiteBuiltinDequantize, filter, kTfLiteFloat32);
  auto options = activated<tflite::FullyConnectedOptionsT>(
      random.pick({Activation::kNone, Activation::kRelu6}));
  options.keep_num_dims = true;
  Ints result = x.shape;
  result.back() = channels;
  const Tensor bias = constant(x.type, {channels});
  return add(kTfLiteBuiltinFullyConnected, {x, filter, bias}, fresh(x.type, result), options);
}

Tensor Network::batch_matmul(const Tensor& a, const Tensor& b, bool transposes_a,
                             bool transposes_b) {
  Ints shape =
      combined_shape({a.shape.begin(), a.shape.end() - 2}, {b.shape.begin(), b.shape.end() - 2});
  shape.push_back(a.shape.end()[transposes_a ? -1 : -2]);
  shape.push_back(b.shape.end()[transposes_b ? -2 : -1]);
  const auto depth = static_cast<float>(a.shape.end()[transposes_a ? -2 : -1]);
  const Tensor y = fresh(a.type, shape);
  tflite::BatchMatMulOptionsT options;
  options.adj_x = transposes_a;
  options.adj_y = transposes_b;
  return add(kTfLiteBuiltinBatchMatmul, {a, b},
             quantized(y, y.scale * 3 * std::sqrt(depth), y.zero_point), options);
}

Tensor Network::lstm(const Tensor& x, int cells, bool is_time_major, float cell_clip) {
  Ints shape = x.shape;
  shape.back() = cells;
  const Tensor y = fresh(x.type, shape);
  Tensors inputs(20, {kTfLiteOptionalTensor, x.type});
  inputs[0] = x;
  for (int gate = 0; gate < 4; ++gate) {
    const Factors forward = factors(x, y, {cells, x.channels()}, 0, x.channels(), {});
    inputs[1 + gate] = forward.weights;
    inputs[5 + gate] = factors(x, y, {cells, cells}, 0, cells, {}).weights;
    inputs[12 + gate] = forward.bias;
  }
  const Ints state = {x.shape[x.rank() == 3 && is_time_major ? 1 : 0], cells};
  for (const int at : {18, 19}) inputs[at] = {builder_->variable(x.type, state), x.type, state};
  const auto add_with = [&](Code code, auto options) {
    options.fused_activation_function = tflite::ActivationFunctionType_TANH;
    options.cell_clip = cell_clip;
    return add(code, inputs, y, options);
  };
  if (x.rank() == 2) return add_with(kTfLiteBuiltinLstm, tflite::LSTMOptionsT());
  tflite::UnidirectionalSequenceLSTMOptionsT options;
  options.time_major = is_time_major;
  return add_with(kTfLiteBuiltinUnidirectionalSequenceLstm, options);
}

}  // namespace twite::testing
