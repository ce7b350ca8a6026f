#include "ir/filters.h"

#include <algorithm>
#include <cstring>

#include "base/checked.h"
#include "ops/conversion/dequantize.h"
#include "ops/linear/product_scales.h"
#include "ops/linear/weights.h"

namespace twite::ir {
namespace {

void read_stored(ops::Tensor weights, Filter& filter) {
  auto storage = std::make_shared<ops::Scratch>();
  filter.type = ops::unpacked_type(weights.type());
  filter.data = ops::dense_weights(weights, *storage);
  filter.storage = std::move(storage);
}

Status read_weights(const ops::Node& node, const FilterSource& source, Filter& filter) {
  const ops::Tensor weights = source.weights;
  if (weights.type() == kTfLiteFloat32 ||
      (weights.type() == kTfLiteFloat16 && source.keeps_float16)) {
    read_stored(weights, filter);
    return {};
  }
  const bool is_hybrid = source.input.type() == kTfLiteFloat32;
  TWITE_REQUIRE(!is_hybrid || weights.type() != kTfLiteUInt8, "hybrid weights are uint8");
  const bool suits_hybrid = ops::affine_of(weights) && source.level_offset == 0 &&
                            (kQuantized8 | ops::kPackedTypes).contains(weights.type()) &&
                            ops::is_scaled_by_channel(weights, source.channel_axis);
  if (is_hybrid && !(source.allows_hybrid && suits_hybrid)) {
    TWITE_REQUIRE(weights.raw().sparsity == nullptr, "hybrid weights are sparse");
    TWITE_ASSIGN(std::vector<float> values,
                 ops::dequantize(node, weights, "the filter", source.level_offset));
    adopt(filter, std::move(values));
    return {};
  }
  read_stored(weights, filter);
  TWITE_REQUIRE(kQuantized8.contains(filter.type), "the weights are {}", weights.type());
  TWITE_ASSIGN(filter.quantization,
               ops::channel_quantization_of(weights, source.channel_axis, "the filter"));
  return {};
}

template <class T>
Status read_bias(ops::Tensor bias, TfLiteType type, int channels, std::vector<T>& values) {
  values.resize(channels);
  if (!bias) return {};
  TWITE_REQUIRE(bias.is_constant(), "the bias is not constant");
  TWITE_REQUIRE(bias.type() == type && bias.size() == channels, "the bias is {}{}", bias.type(),
                bias.shape());
  std::copy_n(bias.data<T>(), channels, values.begin());
  return {};
}

// Applies `change` to each of the lists that have an entry for each channel.
template <class Change>
void change_channels(Filter& filter, Change change) {
  if (!filter.quantization.empty()) change(filter.quantization);
  if (!filter.real_bias.empty()) change(filter.real_bias);
  if (!filter.integer_bias.empty()) change(filter.integer_bias);
}

}  // namespace

std::shared_ptr<const Filter> share(Filter filter) {
  Charge charge(filter.quantization.size() * sizeof(ops::Quantization) +
                (filter.real_bias.size() + filter.integer_bias.size()) * sizeof(float));
  const auto both =
      std::make_shared<std::pair<Charge, Filter>>(std::move(charge), std::move(filter));
  return {both, &both->second};
}

Result<Filter> read_filter(const ops::Node& node, const FilterSource& source) {
  TWITE_REQUIRE(source.weights.is_constant(), "the weights are not constant");
  Filter filter;
  TWITE_TRY(read_weights(node, source, filter));
  const int channels = source.weights.dim(source.channel_axis);
  TWITE_TRY(source.input.type() == kTfLiteFloat32
                ? read_bias(source.bias, kTfLiteFloat32, channels, filter.real_bias)
                : read_bias(source.bias, kTfLiteInt32, channels, filter.integer_bias));
  if (source.bias && !filter.integer_bias.empty()) {
    std::vector<int64_t> bias(channels);
    ops::read_integer_bias(source.input, source.weights, source.bias, bias);
    std::copy(bias.begin(), bias.end(), filter.integer_bias.begin());
  }
  return filter;
}

Filter rearranged(const Filter& filter, const ops::View& view) {
  const size_t element = type_bytes(filter.type);
  std::vector<std::byte> values(view.extents.size() * element);
  ops::StridedCopy(element, view, ops::View::dense(view.extents))(filter.data, values.data());
  Filter result = filter;
  adopt(result, std::move(values));
  return result;
}

Filter some_outputs(const Filter& filter, int first, int count) {
  Filter part = filter;
  part.outputs = count;
  part.data += filter.size() / filter.outputs * first * type_bytes(filter.type);
  change_channels(part, [&](auto& list) {
    list = {list.begin() + first, list.begin() + first + count};
  });
  return part;
}

Filter with_phases_as_channels(const Filter& filter, int row_stride, int column_stride) {
  Filter result = filter;
  result.outputs = row_stride * column_stride * filter.outputs;
  result.rows = static_cast<int>(divide_up(filter.rows, row_stride));
  result.columns = static_cast<int>(divide_up(filter.columns, column_stride));
  change_channels(result, [&](auto& list) {
    list.resize(result.outputs);
    for (int c = filter.outputs; c < result.outputs; ++c) list[c] = list[c - filter.outputs];
  });

  const size_t tap_bytes = filter.inputs * type_bytes(filter.type);
  std::vector<std::byte> values(result.size() * type_bytes(filter.type));
  const Shape extents = {row_stride, column_stride, filter.outputs, result.rows, result.columns};
  Shape at = Shape::filled(extents.rank(), 0);
  std::byte* to = values.data();
  do {
    // The later an input pixel, the earlier the tap by which it reaches the same output.
    const int64_t row = at[0] + (result.rows - 1 - at[3]) * row_stride;
    const int64_t column = at[1] + (result.columns - 1 - at[4]) * column_stride;
    if (row < filter.rows && column < filter.columns) {
      std::memcpy(to,
                  filter.data + ((at[2] * filter.rows + row) * filter.columns + column) * tap_bytes,
                  tap_bytes);
    } else if (!filter.quantization.empty()) {
      std::memset(to, filter.quantization[at[2]].zero_point, tap_bytes);
    }
    to += tap_bytes;
  } while (advance(at, extents));
  adopt(result, std::move(values));
  return result;
}

}  // namespace twite::ir
