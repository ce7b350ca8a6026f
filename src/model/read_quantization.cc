#include <algorithm>

#include "model/known_fields.h"
#include "model/source.h"

namespace twite {
namespace {

// Points `parameters` at the zeroed struct that the result owns.
template <class Parameters>
OwnedQuantization allocate(TfLiteQuantizationType type, Parameters*& parameters) {
  parameters = allocate_zeroed<Parameters>();
  return OwnedQuantization({type, parameters});
}

Status check_axis(int axis, std::span<const int> shape) {
  TWITE_REQUIRE(axis >= 0 && axis < std::ssize(shape),
                "it is quantized along dimension {}, but has {} dimensions", axis, shape.size());
  return {};
}

Status check_tensors(int scales, int zero_points, int tensor_count) {
  TWITE_REQUIRE(scales >= 0 && scales < tensor_count,
                "its scales are in tensor {}, but the subgraph has {}", scales, tensor_count);
  TWITE_REQUIRE(zero_points >= -1 && zero_points < tensor_count,
                "its zero points are in tensor {}, but the subgraph has {}", zero_points,
                tensor_count);
  return {};
}

Result<OwnedQuantization> read_affine(const tflite::QuantizationParameters& from,
                                      std::span<const int> shape) {
  const std::span<const float> scales = span_of(from.scale());
  if (scales.empty()) return OwnedQuantization();
  TWITE_REQUIRE(size_of(from.zero_point()) == scales.size(), "it has {} scales but {} zero points",
                scales.size(), size_of(from.zero_point()));
  // Old converters gave the bias of a depthwise convolution the axis of its filter.
  const int axis =
      shape.size() <= 1 ? std::min(from.quantized_dimension(), 0) : from.quantized_dimension();
  if (!shape.empty()) {
    TWITE_TRY(check_axis(axis, shape));
    TWITE_REQUIRE(scales.size() == 1 || std::ssize(scales) == shape[axis],
                  "it has {} scales for the {} channels of dimension {}", scales.size(),
                  shape[axis], axis);
  }

  TfLiteAffineQuantization* affine = nullptr;
  OwnedQuantization result = allocate(kTfLiteAffineQuantization, affine);
  affine->scale = must_allocate(TfLiteFloatArrayCreate(static_cast<int>(scales.size())));
  std::copy(scales.begin(), scales.end(), affine->scale->data);
  affine->zero_point = new_int_array(from.zero_point());
  affine->quantized_dimension = std::max(axis, 0);
  return result;
}

Result<OwnedQuantization> read_blockwise(const tflite::BlockwiseQuantization& from, int axis,
                                         std::span<const int> shape, int tensor_count) {
  TWITE_TRY(check_tensors(from.scales(), from.zero_points(), tensor_count));
  TWITE_TRY(check_axis(axis, shape));
  int block_size = from.block_size();
  if (const std::span<const int> block = span_of(from.block_shape()); !block.empty()) {
    TWITE_REQUIRE(block.size() == shape.size(), "its block_shape has {} entries for {} dimensions",
                  block.size(), shape.size());
    TWITE_REQUIRE(*std::min_element(block.begin(), block.end()) > 0,
                  "its block_shape has an entry that is not positive");
    // Blocks that cut rows evenly keep the struct that every delegate knows.
    const bool cuts_rows =
        shape.back() % block.back() == 0 &&
        std::all_of(block.begin(), block.end() - 1, [](int n) { return n == 1; });
    if (!cuts_rows) {
      TfLiteBlockwiseQuantizationV2* blocks = nullptr;
      OwnedQuantization result = allocate(kTfLiteBlockwiseQuantizationV2, blocks);
      *blocks = {from.scales(), from.zero_points(), block_size, axis,
                 new_int_array(from.block_shape())};
      return result;
    }
    block_size = block.back();
  }
  TWITE_REQUIRE(block_size > 0, "its quantization has block size {}", block_size);
  TfLiteBlockwiseQuantization* blocks = nullptr;
  OwnedQuantization result = allocate(kTfLiteBlockwiseQuantization, blocks);
  *blocks = {from.scales(), from.zero_points(), block_size, axis};
  return result;
}

Result<OwnedQuantization> read_multi_axis(const tflite::MultiAxisQuantization& from,
                                          std::span<const int> shape, int tensor_count) {
  TWITE_TRY(check_tensors(from.scales(), from.zero_points(), tensor_count));
  TWITE_REQUIRE(from.block_size() >= 0, "its quantization has block size {}", from.block_size());
  const std::span<const int> axes = span_of(from.quantized_dimensions());
  TWITE_REQUIRE(!axes.empty() && axes.size() <= shape.size(),
                "it is quantized along {} of its {} dimensions", axes.size(), shape.size());
  for (const int axis : axes) TWITE_TRY(check_axis(axis, shape));
  TfLiteMultiAxisQuantization* multi = nullptr;
  OwnedQuantization result = allocate(kTfLiteMultiAxisQuantization, multi);
  *multi = {from.scales(), from.zero_points(), from.block_size(),
            new_int_array(from.quantized_dimensions())};
  return result;
}

}  // namespace

Result<OwnedQuantization> read_quantization(const tflite::QuantizationParameters& parameters,
                                            std::span<const int> shape, int tensor_count) {
  TWITE_TRY(check_known_fields(&parameters, "QuantizationParameters"));
  TWITE_TRY(check_known_member(parameters.details_type(), parameters.details(),
                               *tflite::QuantizationDetailsTypeTable(), "QuantizationDetails",
                               tflite::EnumNamesQuantizationDetails()));
  TWITE_SUPPORT_ONLY(parameters.details_as_CustomQuantization() == nullptr,
                     "it has a CustomQuantization, whose meaning only its maker knows");
  if (const auto* blockwise = parameters.details_as_BlockwiseQuantization()) {
    return read_blockwise(*blockwise, parameters.quantized_dimension(), shape, tensor_count);
  }
  if (const auto* multi_axis = parameters.details_as_MultiAxisQuantization()) {
    return read_multi_axis(*multi_axis, shape, tensor_count);
  }
  TWITE_REQUIRE(parameters.details_type() == tflite::QuantizationDetails_NONE ||
                    parameters.details() != nullptr,
                "its quantization names a kind of details, but lacks them");
  return read_affine(parameters, shape);
}

}  // namespace twite
