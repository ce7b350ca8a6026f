#include "model/tensor_size.h"

#include <algorithm>

#include "base/checked.h"
#include "model/tensor_type.h"

namespace twite {

Result<TensorSize> size_of_tensor(TfLiteType type, std::span<const int> shape) {
  Checked nonzero = 1;
  bool empty = false;
  for (const int dim : shape) {
    TWITE_REQUIRE(dim >= 0, "the shape has the negative dimension {}", dim);
    empty = empty || dim == 0;
    nonzero = nonzero * std::max(dim, 1);
  }
  TWITE_REQUIRE_OR(!nonzero.overflowed(),
                   exhausted("BytesRequired number of elements overflowed."));
  TensorSize size = {.elements = empty ? 0 : nonzero.value()};
  TWITE_ASSIGN(size.bytes, size_of_elements(type, size.elements));
  return size;
}

Result<size_t> size_of_elements(TfLiteType type, int64_t count) {
  // Eight elements at a time, since the number of bits may overflow where that of bytes does not.
  const Checked bytes =
      Checked(count / 8) * type_bits(type) + (count % 8 * type_bits(type) + 7) / 8;
  TWITE_REQUIRE_OR(count >= 0 && bytes.within(0, PTRDIFF_MAX),
                   exhausted("BytesRequired number of bytes overflowed."));
  return static_cast<size_t>(bytes.value());
}

bool is_misaligned(TfLiteType type, const void* data) {
  const bool has_32_bit_parts = type == kTfLiteString || type == kTfLiteComplex64;
  const size_t alignment = has_32_bit_parts ? 4 : std::clamp<size_t>(type_bytes(type), 1, 8);
  return reinterpret_cast<uintptr_t>(data) % alignment != 0;
}

}  // namespace twite
