#include <string_view>

#include "model/known_fields.h"
#include "model/source.h"
#include "model/string_table.h"
#include "model/tensor_size.h"
#include "model/tensor_type.h"

namespace twite {
namespace {

Status make_constant(const tflite::Tensor& tensor, std::string_view data, int64_t elements,
                     TensorDescription& result) {
  TWITE_REQUIRE(!result.is_variable, "it is a variable, but has constant data");
  TWITE_REQUIRE(result.external_buffer == 0, "it has both embedded and external data");
  if (tensor.sparsity() != nullptr) {
    TWITE_REQUIRE(type_bits(result.type) > 0, "a {} tensor cannot be sparse", result.type);
    TWITE_ASSIGN(SparseLayout layout, read_sparsity(*tensor.sparsity(), result.shape));
    result.sparsity = std::move(layout.sparsity);
    elements = layout.stored_values;
  }
  if (result.type == kTfLiteString) {
    TWITE_TRY(check_string_table(data.data(), data.size(), elements));
  }
  TWITE_ASSIGN(const size_t needed, size_of_elements(result.type, elements));
  TWITE_REQUIRE(data.size() >= needed, "its {} {} values need {} bytes, but its buffer has {}",
                elements, result.type, needed, data.size());
  result.data = data.data();
  result.bytes = data.size();
  result.misaligned = is_misaligned(result.type, data.data());
  return {};
}

}  // namespace

Result<TfLiteType> read_type(tflite::TensorType type) {
  // The schema numbers the types in another way than the C API.
  const std::string_view wanted = tflite::EnumNameTensorType(type);
#define TWITE_ELEMENT_TYPE(Name, NAME, name, Kind, bits) \
  if (wanted == #NAME) return kTfLite##Name;
#include "base/element_types.inc"
  return invalid("element type {} is unknown", static_cast<int>(type));
}

Result<TensorDescription> read_tensor(const tflite::Tensor& tensor, int tensor_count,
                                      const Source& source) {
  TWITE_TRY(check_known_fields(&tensor, "Tensor"));
  TensorDescription result = {.name = text_of(tensor.name()),
                              .is_variable = tensor.is_variable(),
                              .external_buffer = tensor.external_buffer()};
  TWITE_ASSIGN(result.type, read_type(tensor.type()));
  result.shape = vector_of(tensor.shape());
  // A signature of another rank says nothing about this shape.
  if (size_of(tensor.shape_signature()) == result.shape.size()) {
    result.signature = vector_of(tensor.shape_signature());
  }
  TWITE_ASSIGN(const TensorSize size, size_of_tensor(result.type, result.shape));
  result.bytes = size.bytes;
  TWITE_REQUIRE(!result.is_variable || type_bits(result.type) > 0,
                "a {} tensor cannot be a variable", result.type);
  if (tensor.quantization() != nullptr) {
    TWITE_ASSIGN(result.quantization,
                 read_quantization(*tensor.quantization(), result.shape, tensor_count));
  }
  if (tensor.buffer() == 0) return result;
  TWITE_ASSIGN(const std::string_view data, source.buffer(tensor.buffer()));
  if (data.data() != nullptr) TWITE_TRY(make_constant(tensor, data, size.elements, result));
  return result;
}

}  // namespace twite
