#include "tensorflow/lite/string_util.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "model/string_table.h"

namespace {

constexpr size_t kWord = sizeof(int32_t);

// Word 0 is the count, and word `i + 1` is where string `i` starts.
int32_t word(const void* table, size_t index) {
  int32_t value = 0;
  std::memcpy(&value, static_cast<const char*>(table) + index * kWord, kWord);
  return value;
}

size_t header_bytes(size_t count) { return (count + 2) * kWord; }

// -1 if the table is too short for its own offsets.
int count_within(const char* table, size_t bytes) {
  if (table == nullptr || bytes < kWord) return -1;
  const int32_t count = word(table, 0);
  return count >= 0 && header_bytes(count) <= bytes ? count : -1;
}

// `index` is below the count of the table.
bool lies_within(const char* table, size_t bytes, size_t index) {
  const int32_t start = word(table, index + 1);
  const int32_t end = word(table, index + 2);
  return 0 <= start && start <= end && static_cast<size_t>(end) <= bytes;
}

void write_table(const std::vector<char>& characters, const std::vector<size_t>& ends, char* out) {
  const size_t header = header_bytes(ends.size());
  const auto put = [&out](size_t value) {
    const auto narrow = static_cast<int32_t>(value);
    out = std::copy_n(reinterpret_cast<const char*>(&narrow), kWord, out);
  };
  put(ends.size());
  put(header);
  for (const size_t end : ends) put(header + end);
  std::copy(characters.begin(), characters.end(), out);
}

}  // namespace

twite::Status twite::check_string_table(const char* data, size_t bytes, int64_t count) {
  if (count == 0 && bytes == 0) return {};
  const int stored = count_within(data, bytes);
  TWITE_REQUIRE(stored >= 0, "its {} bytes are too few for its table of strings", bytes);
  TWITE_REQUIRE(stored == count, "it holds {} strings, but its shape has {} elements", stored,
                count);
  for (int i = 0; i < stored; ++i) {
    TWITE_REQUIRE(lies_within(data, bytes, i), "string {} lies outside its {} bytes", i, bytes);
  }
  return {};
}

namespace tflite {

bool DynamicBuffer::HasRoomFor(size_t length) const {
  const size_t used = characters_.size();
  return length <= max_length_ - used && length <= INT_MAX &&
         header_bytes(ends_.size() + 1) + used + length <= INT_MAX;
}

TfLiteStatus DynamicBuffer::AddString(const char* str, size_t len) {
  if (!HasRoomFor(len)) return kTfLiteError;
  characters_.insert(characters_.end(), str, str + len);
  ends_.push_back(characters_.size());
  return kTfLiteOk;
}

TfLiteStatus DynamicBuffer::AddString(const StringRef& string) {
  return AddString(string.str, string.len);
}

TfLiteStatus DynamicBuffer::AddJoinedString(const std::vector<StringRef>& strings, char separator) {
  return AddJoinedString(strings, StringRef{&separator, 1});
}

TfLiteStatus DynamicBuffer::AddJoinedString(const std::vector<StringRef>& strings,
                                            StringRef separator) {
  std::string joined;
  for (const StringRef& part : strings) {
    if (&part != strings.data()) joined.append(separator.str, separator.len);
    if (!HasRoomFor(joined.size() + part.len)) return kTfLiteError;
    joined.append(part.str, part.len);
  }
  return AddString(joined.data(), joined.size());
}

int DynamicBuffer::WriteToBuffer(char** buffer) {
  const size_t bytes = header_bytes(ends_.size()) + characters_.size();
  *buffer = static_cast<char*>(std::malloc(bytes));
  if (*buffer == nullptr) return -1;
  write_table(characters_, ends_, *buffer);
  return static_cast<int>(bytes);
}

void DynamicBuffer::WriteToTensor(TfLiteTensor* tensor, TfLiteIntArray* new_shape) {
  if (new_shape != nullptr && new_shape != tensor->dims) {
    TfLiteIntArrayFree(tensor->dims);
    tensor->dims = new_shape;
  }
  TfLiteTensorDataFree(tensor);
  tensor->allocation_type = kTfLiteDynamic;
  tensor->bytes = 0;
  if (TfLiteTensorRealloc(header_bytes(ends_.size()) + characters_.size(), tensor) == kTfLiteOk) {
    write_table(characters_, ends_, tensor->data.raw);
  }
}

void DynamicBuffer::WriteToTensorAsVector(TfLiteTensor* tensor) {
  TfLiteIntArray* shape = TfLiteIntArrayCreate(1);
  if (shape != nullptr) shape->data[0] = static_cast<int>(ends_.size());
  WriteToTensor(tensor, shape);
}

int GetStringCount(const TfLiteTensor* tensor) {
  return std::max(count_within(tensor->data.raw, tensor->bytes), 0);
}

StringRef GetString(const TfLiteTensor* tensor, int string_index) {
  const bool sound = string_index >= 0 && string_index < GetStringCount(tensor) &&
                     lies_within(tensor->data.raw, tensor->bytes, string_index);
  return sound ? GetString(tensor->data.data, string_index) : StringRef{"", 0};
}

int GetStringCount(const void* raw_buffer) { return word(raw_buffer, 0); }

StringRef GetString(const void* raw_buffer, int string_index) {
  const int32_t start = word(raw_buffer, string_index + 1);
  const int32_t end = word(raw_buffer, string_index + 2);
  return {static_cast<const char*>(raw_buffer) + start, static_cast<size_t>(end - start)};
}

}  // namespace tflite
