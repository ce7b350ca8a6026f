#include "ops/conversion/dequantize.h"

#include <array>

#include "ops/elementwise/map.h"

namespace twite::ops {
namespace {

// Unlike `convert`, it may start in the middle of a byte.
void read_stored(Tensor tensor, int64_t first, int64_t count, float* out) {
  const TfLiteType type = tensor.type();
  const int64_t per_byte = std::max(8 / type_bits(type), 1);
  if (const int64_t skipped = first % per_byte; skipped != 0) {
    std::array<float, 4> byte{};
    convert(type, element_at(tensor.bytes(), type, first), kTfLiteFloat32, byte.data(), per_byte);
    const int64_t taken = std::min(per_byte - skipped, count);
    out = std::copy_n(byte.begin() + skipped, taken, out);
    first += taken;
    count -= taken;
  }
  convert(type, element_at(tensor.bytes(), type, first), kTfLiteFloat32, out, count);
}

Tensor tensor_at(const Node& node, int index) { return Tensor(&node.context()->tensors[index]); }

Status check_block_table(const Node& node, int index, TypeSet types, int64_t blocks,
                         const char* role) {
  TWITE_REQUIRE(index >= 0 && static_cast<size_t>(index) < node.context()->tensors_size,
                "{} is tensor {}, which does not exist", role, index);
  const Tensor table = tensor_at(node, index);
  TWITE_REQUIRE(table.raw().allocation_type == kTfLiteMmapRo && table.raw().sparsity == nullptr,
                "{} must be a dense constant", role);
  TWITE_TRY(table.expect_type(types, role));
  TWITE_TRY(table.shape().validate());
  TWITE_REQUIRE(table.size() == blocks, "{} has {} entries for {} blocks", role, table.size(),
                blocks);
  return {};
}

}  // namespace

Result<ChannelLayout> ChannelLayout::of(Tensor tensor, const char* role) {
  const TfLiteAffineQuantization* affine = affine_of(tensor);
  if (affine == nullptr || affine->scale->size == 1) {
    TWITE_ASSIGN(const Quantization shared, quantization_of(tensor, role));
    return ChannelLayout{{shared}, std::max<int64_t>(tensor.size(), 1)};
  }
  const int axis = affine->quantized_dimension;
  TWITE_REQUIRE(axis >= 0 && axis < tensor.rank(), "{} has scales along axis {}, but shape {}",
                role, axis, tensor.shape());
  ChannelLayout layout{.run = std::max<int64_t>(tensor.shape().size(axis + 1, tensor.rank()), 1)};
  TWITE_ASSIGN(layout.channels, channel_quantization_of(tensor, axis, role));
  return layout;
}

Result<Dequantizer> Dequantizer::of(const Node& node, Tensor tensor, const char* role) {
  TWITE_TRY(tensor.expect_type(kRealValuedTypes, role));
  Dequantizer reader;
  if ((kNarrowFloatTypes | kFloat8Types).contains(tensor.type())) return reader;
  const TfLiteQuantization& quantization = tensor.raw().quantization;
  if (quantization.type == kTfLiteBlockwiseQuantization && quantization.params != nullptr) {
    TWITE_TRY(reader.use_blocks(node, tensor, role));
  } else if (const auto* affine = affine_of(tensor);
             affine && affine->scale->size == 1 && affine->scale->data[0] == 0) {
    // Weights that are all zero have an empty range, and so may have this scale.
    reader.layout_ = {{{.scale = 0}}, std::max<int64_t>(tensor.size(), 1)};
  } else {
    TWITE_ASSIGN(reader.layout_, ChannelLayout::of(tensor, role));
  }
  return reader;
}

Status Dequantizer::use_blocks(const Node& node, Tensor tensor, const char* role) {
  const auto& blockwise =
      *static_cast<const TfLiteBlockwiseQuantization*>(tensor.raw().quantization.params);
  block_size_ = blockwise.blocksize;
  TWITE_REQUIRE(block_size_ > 0 && tensor.rank() > 0 && tensor.shape().back() % block_size_ == 0,
                "{} has shape {}, whose rows do not divide into blocks of {}", role, tensor.shape(),
                block_size_);
  const int64_t blocks = tensor.size() / block_size_;
  block_scales_ = blockwise.scale;
  TWITE_TRY(
      check_block_table(node, block_scales_, kNarrowFloatTypes, blocks, "the table of scales"));
  // Writers that have no zero points may leave the field at its default, 0.
  if (blockwise.zero_point <= 0) return {};
  block_zero_points_ = blockwise.zero_point;
  return check_block_table(node, block_zero_points_, kRealValuedTypes | kIndexTypes, blocks,
                           "the table of zero points");
}

void Dequantizer::scale_blocks(const Node& node, int64_t first, int64_t count,
                               float* values) const {
  const int64_t first_block = first / block_size_;
  const int64_t blocks = (first + count - 1) / block_size_ + 1 - first_block;
  std::array<float, kChunkLength> scales;
  std::array<float, kChunkLength> zero_points{};
  for_chunks(blocks, [&](int64_t done, int64_t length) {
    const int64_t block = first_block + done;
    read_stored(tensor_at(node, block_scales_), block, length, scales.data());
    if (block_zero_points_ >= 0) {
      read_stored(tensor_at(node, block_zero_points_), block, length, zero_points.data());
    }
    for (int64_t i = 0; i < length; ++i) {
      const int64_t begin = std::max<int64_t>((block + i) * block_size_ - first, 0);
      const int64_t end = std::min((block + i + 1) * block_size_ - first, count);
      apply_quantization(scales[i], zero_points[i], values + begin, end - begin);
    }
  });
}

void Dequantizer::read(const Node& node, Tensor tensor, int64_t first, int64_t count,
                       float* out) const {
  if (count == 0) return;
  read_stored(tensor, first, count, out);
  if (block_size_ > 0) scale_blocks(node, first, count, out);
  if (layout_.channels.empty()) return;
  layout_.for_runs(first, count, [&](Quantization channel, int64_t offset, int64_t length) {
    apply_quantization(channel.scale, static_cast<float>(channel.zero_point), out + offset, length);
  });
}

Result<std::vector<float>> dequantize(const Node& node, Tensor tensor, const char* role) {
  TWITE_ASSIGN(const Dequantizer reader, Dequantizer::of(node, tensor, role));
  std::vector<float> values(tensor.size());
  reader.read(node, tensor, 0, tensor.size(), values.data());
  return values;
}

void apply_quantization(float scale, float zero_point, float* values, int64_t count) {
  map(
      values, count, [=](float level) { return (level - zero_point) * scale; }, values);
}

}  // namespace twite::ops
