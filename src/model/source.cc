#include "model/source.h"

#include "tensorflow/lite/allocation.h"

namespace twite {

Source::Source(const tflite::Model& model, const tflite::Allocation* allocation)
    : model_(model), budget_(SIZE_MAX) {
  if (allocation == nullptr) return;
  file_ = {static_cast<const char*>(allocation->base()), allocation->bytes()};
  // A file that shares nothing spends at most its size. The rest is for honest sharing.
  budget_ = 4 * file_.size() + (size_t{1} << 24);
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

Status Source::spend(size_t elements) {
  TWITE_REQUIRE(elements <= budget_, "the model reuses its lists far beyond its own size");
  budget_ -= elements;
  return {};
}

Result<std::vector<int>> Source::copy(const flatbuffers::Vector<int32_t>* values) {
  const std::span<const int> span = span_of(values);
  TWITE_TRY(spend(span.size()));
  return std::vector<int>(span.begin(), span.end());
}

}  // namespace twite
