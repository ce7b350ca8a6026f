#include "ops/layout/cells.h"

#include <algorithm>
#include <cstring>

#include "base/checked.h"
#include "base/memory_budget.h"
#include "tensorflow/lite/string_util.h"

namespace twite::ops {
namespace {

using tflite::StringRef;

static_assert(sizeof(StringRef) <= kMaxCellBytes);

Status pack_strings(const std::vector<std::byte>& cells, Tensor output) {
  tflite::DynamicBuffer strings;
  uint64_t bytes = 0;
  for (size_t at = 0; at < cells.size(); at += sizeof(StringRef)) {
    StringRef string{};
    std::memcpy(&string, &cells[at], sizeof(string));
    require_possible(bytes += string.len);
    TWITE_REQUIRE_OR(strings.AddString(string) == kTfLiteOk,
                     exhausted("the strings of the output take more than 2 GiB"));
  }
  strings.WriteToTensor(&output.raw(), nullptr);
  TWITE_REQUIRE_OR(output.bytes() != nullptr, exhausted("out of memory"));
  return {};
}

}  // namespace

size_t cell_bytes(TfLiteType type) {
  return type == kTfLiteString ? sizeof(StringRef) : divide_up(type_bits(type), 8);
}

void copy_cells(Tensor tensor, int64_t first, int64_t count, std::byte* cells) {
  if (tensor.type() == kTfLiteString) {
    for (int64_t i = 0; i < count; ++i) {
      const StringRef string = tflite::GetString(&tensor.raw(), static_cast<int>(first + i));
      std::memcpy(cells + i * sizeof(string), &string, sizeof(string));
    }
    return;
  }
  const int bits = type_bits(tensor.type());
  if (bits >= 8) {
    std::copy_n(tensor.bytes() + first * (bits / 8), count * (bits / 8), cells);
    return;
  }
  // The bits above an element's own are left for `pack` to drop.
  for (int64_t i = 0; i < count; ++i) {
    const size_t bit = (first + i) * bits;
    cells[i] = tensor.bytes()[bit / 8] >> bit % 8;
  }
}

std::byte* Cells::make_room(Tensor tensor) {
  const uint64_t bytes = tensor.size() * cell_bytes(tensor.type());
  require_possible(bytes);
  buffer_.resize(bytes);
  return buffer_.data();
}

const std::byte* Cells::unpack(Tensor input) {
  copy_cells(input, 0, input.size(), make_room(input));
  return buffer_.data();
}

Status Cells::pack(Tensor output) const {
  if (output.type() == kTfLiteString) return pack_strings(buffer_, output);
  const int bits = type_bits(output.type());
  const auto mask = static_cast<std::byte>((1 << bits) - 1);
  std::fill_n(output.bytes(), divide_up(output.size() * bits, 8), std::byte{0});
  for (size_t i = 0; i < buffer_.size(); ++i) {
    output.bytes()[i * bits / 8] |= (buffer_[i] & mask) << i * bits % 8;
  }
  return {};
}

}  // namespace twite::ops
