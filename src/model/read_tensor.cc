#include <algorithm>
#include <array>

#include "base/element_type.h"
#include "model/source.h"
#include "model/string_table.h"
#include "model/tensor_size.h"

namespace twite {
namespace {

size_t alignment_of(TfLiteType type) {
  if (type == kTfLiteString || type == kTfLiteComplex64) return 4;
  return std::clamp<size_t>(type_bytes(type), 1, 8);
}

Result<std::string_view> find_data(uint32_t index, const Source& source) {
  if (index == 0) return std::string_view();
  const auto& buffers = *source.model().buffers();
  TWITE_REQUIRE(index < buffers.size(), "it uses buffer {}, but the model has {}", index,
                buffers.size());
  const tflite::Buffer& buffer = *buffers.Get(index);
  return source.data(buffer.data(), wide_field(buffer, tflite::Buffer::VT_OFFSET),
                     wide_field(buffer, tflite::Buffer::VT_SIZE));
}

Status make_constant(const tflite::Tensor& tensor, std::string_view data, int64_t elements,
                     Source& source, TensorDescription& result) {
  TWITE_REQUIRE(!result.is_variable, "it is a variable, but has constant data");
  TWITE_REQUIRE(result.external_buffer == 0, "it has both embedded and external data");
  if (tensor.sparsity() != nullptr) {
    TWITE_REQUIRE(type_bits(result.type) > 0, "a {} tensor cannot be sparse", result.type);
    TWITE_ASSIGN(SparseLayout layout, read_sparsity(*tensor.sparsity(), result.shape, source));
    result.sparsity = std::move(layout.sparsity);
    elements = layout.stored_values;
  }
  if (result.type == kTfLiteString) {
    TWITE_TRY(source.spend(std::min<uint64_t>(elements, data.size())));
    TWITE_TRY(check_string_table(data.data(), data.size(), elements));
  }
  TWITE_ASSIGN(const size_t needed, size_of_elements(result.type, elements));
  TWITE_REQUIRE(data.size() >= needed, "its {} {} values need {} bytes, but its buffer has {}",
                elements, result.type, needed, data.size());
  result.data = data.data();
  result.bytes = data.size();
  result.misaligned = reinterpret_cast<uintptr_t>(data.data()) % alignment_of(result.type) != 0;
  return {};
}

}  // namespace

Result<TfLiteType> read_type(tflite::TensorType type) {
  // In the order of tflite::TensorType.
  static constexpr std::array kTypes = {
      kTfLiteFloat32, kTfLiteFloat16,      kTfLiteInt32,     kTfLiteUInt8,     kTfLiteInt64,
      kTfLiteString,  kTfLiteBool,         kTfLiteInt16,     kTfLiteComplex64, kTfLiteInt8,
      kTfLiteFloat64, kTfLiteComplex128,   kTfLiteUInt64,    kTfLiteResource,  kTfLiteVariant,
      kTfLiteUInt32,  kTfLiteUInt16,       kTfLiteInt4,      kTfLiteBFloat16,  kTfLiteInt2,
      kTfLiteUInt4,   kTfLiteFloat8E4M3FN, kTfLiteFloat8E5M2};
  static_assert(kTypes.size() == tflite::TensorType_MAX + 1);
  TWITE_REQUIRE(type >= 0 && type <= tflite::TensorType_MAX, "element type {} is unknown",
                static_cast<int>(type));
  return kTypes[type];
}

Result<TensorDescription> read_tensor(const tflite::Tensor& tensor, int tensor_count,
                                      Source& source) {
  TensorDescription result = {.name = text_of(tensor.name()),
                              .is_variable = tensor.is_variable(),
                              .external_buffer = tensor.external_buffer()};
  TWITE_ASSIGN(result.type, read_type(tensor.type()));
  TWITE_ASSIGN(result.shape, source.copy(tensor.shape()));
  // A signature of another rank says nothing about this shape.
  if (size_of(tensor.shape_signature()) == result.shape.size()) {
    TWITE_ASSIGN(result.signature, source.copy(tensor.shape_signature()));
  }
  TWITE_ASSIGN(const TensorSize size, size_of_tensor(result.type, result.shape));
  result.bytes = size.bytes;
  TWITE_REQUIRE(!result.is_variable || type_bits(result.type) > 0,
                "a {} tensor cannot be a variable", result.type);
  if (tensor.quantization() != nullptr) {
    TWITE_ASSIGN(result.quantization,
                 read_quantization(*tensor.quantization(), result.shape, tensor_count, source));
  }
  TWITE_ASSIGN(const std::string_view data, find_data(tensor.buffer(), source));
  if (data.data() != nullptr) TWITE_TRY(make_constant(tensor, data, size.elements, source, result));
  return result;
}

}  // namespace twite
