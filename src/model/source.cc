#include "model/source.h"

#include "model/known_fields.h"
#include "tensorflow/lite/allocation.h"

namespace twite {

Source::Source(const tflite::Model& model, const tflite::Allocation* allocation) : model_(model) {
  if (allocation == nullptr) return;
  file_ = {static_cast<const char*>(allocation->base()), allocation->bytes()};
}

Result<std::string_view> Source::buffer(uint32_t index) const {
  const tflite::Buffer* buffer = table_at(model_.buffers(), index);
  TWITE_REQUIRE(buffer != nullptr, "it uses buffer {}, but the model has {}", index,
                size_of(model_.buffers()));
  TWITE_TRY(check_known_fields(buffer, "Buffer"));
  return data(buffer->data(), wide_field(*buffer, tflite::Buffer::VT_OFFSET),
              wide_field(*buffer, tflite::Buffer::VT_SIZE));
}

Result<std::string_view> Source::custom_options(const tflite::Operator& op) const {
  return data(op.custom_options(), wide_field(op, tflite::Operator::VT_LARGE_CUSTOM_OPTIONS_OFFSET),
              wide_field(op, tflite::Operator::VT_LARGE_CUSTOM_OPTIONS_SIZE));
}

Result<std::string_view> Source::data(const flatbuffers::Vector<uint8_t>* embedded, uint64_t offset,
                                      uint64_t size) const {
  if (embedded != nullptr) return text_of(*embedded);
  if (offset <= 1) return std::string_view();
  TWITE_REQUIRE(file_.data() != nullptr,
                "its data lies after the FlatBuffer; load the model from a file or a buffer");
  TWITE_REQUIRE(
      offset <= file_.size() && size <= file_.size() - offset,
      "its {} bytes at offset {} lie outside the model's {} bytes; the file may be cut off", size,
      offset, file_.size());
  return file_.substr(offset, size);
}

}  // namespace twite
