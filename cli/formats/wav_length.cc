#include "formats/wav_length.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "formats/byte_order.h"
#include "formats/format_error.h"

namespace twite::cli {
namespace {

// A chunk starts with a name and a size, of four bytes each.
constexpr size_t kChunkHeaderBytes = 8;

// Taggers add these to the end of any file.
bool is_foreign_tag(std::string_view bytes) {
  constexpr size_t kId3v1Bytes = 128;
  return (bytes.starts_with("TAG") && bytes.size() == kId3v1Bytes) ||
         bytes.starts_with("APETAGEX") || bytes.starts_with(std::string_view("ID3\3\0", 5)) ||
         bytes.starts_with(std::string_view("ID3\4\0", 5));
}

bool starts_as_chunk(std::string_view bytes, ByteOrder order) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == ' ' || c == '_'; };
  return bytes.size() >= kChunkHeaderBytes &&
         std::all_of(bytes.begin(), bytes.begin() + 4, is_letter) &&
         number_at(bytes, 4, 4, order) <= bytes.size() - kChunkHeaderBytes;
}

// Whether the bytes are chunks and tags to the very end, which samples never are by chance.
bool is_trailer(std::string_view bytes, ByteOrder order) {
  constexpr int kMostChunks = 32;
  for (int i = 0; i < kMostChunks && starts_as_chunk(bytes, order); ++i) {
    const uint64_t size = number_at(bytes, 4, 4, order);
    skip(bytes, kChunkHeaderBytes + size + size % 2);
  }
  return bytes.empty() || is_foreign_tag(bytes);
}

// Whether what follows the stated end of the sound is something other than more of it.
bool confirms_end(std::string_view rest, std::string_view file, ByteOrder order) {
  constexpr size_t kMostPadding = 4096;
  if (rest.starts_with("RIFF")) throw FormatError("holds several WAV files, one after another");
  // Zeros are silence if the size of the whole, at the start of the file, counts them.
  const bool is_outside = number_at(file, 4, 4, order) + kChunkHeaderBytes < file.size();
  const bool is_padding =
      is_outside && rest.size() <= kMostPadding && rest.find_first_not_of('\0') == rest.npos;
  return is_padding || rest.size() < 4 || rest.starts_with("LIST") || is_foreign_tag(rest) ||
         starts_as_chunk(rest, order);
}

// `data` runs from the first sample to the end of the file.
uint64_t true_size(std::string_view data, uint64_t stated, std::string_view file, ByteOrder order) {
  if (stated > data.size()) {
    // Writers to a pipe leave a huge number, and others mistake the field for the file's size.
    if (stated < 0x7ffff000 && stated != file.size() && stated != file.size() - 8) {
      throw FormatError(fmt::format("the WAV is damaged: it ends after {} of {} bytes of sound",
                                    data.size(), stated));
    }
    stated = 0;
  } else if (stated > 0) {
    // An odd size should be followed by a byte of padding, which some writers forget.
    const std::string_view rest = data.substr(stated);
    if (confirms_end(rest, file, order) || confirms_end(rest.substr(stated % 2), file, order))
      return stated;
  }
  size_t size = stated;
  while (!is_trailer(data.substr(size), order)) ++size;
  return size;
}

}  // namespace

void correct_wav_length(std::string& file) {
  const auto order = file.starts_with("RIFX") ? ByteOrder::kBigEndian : ByteOrder::kLittleEndian;
  std::string_view rest = file;
  size_t large_size_at = 0;  // RF64 keeps the size apart, in 8 bytes.
  for (skip(rest, 12); rest.size() >= kChunkHeaderBytes && !rest.starts_with("data");) {
    if (rest.starts_with("ds64") && rest.size() >= 24) {
      large_size_at = file.size() - rest.size() + 16;
    }
    const uint64_t size = number_at(rest, 4, 4, order);
    skip(rest, kChunkHeaderBytes + size + size % 2);
  }
  if (rest.size() < kChunkHeaderBytes) return;

  const size_t field = large_size_at > 0 ? large_size_at : file.size() - rest.size() + 4;
  const size_t width = large_size_at > 0 ? 8 : 4;
  const uint64_t size =
      true_size(rest.substr(kChunkHeaderBytes), number_at(file, field, width, order), file, order);
  if (width == 4 && size > UINT32_MAX) throw FormatError("is too long for a WAV; save it as RF64");
  for (size_t i = 0; i < width; ++i) {
    file[field + (order == ByteOrder::kBigEndian ? width - 1 - i : i)] =
        static_cast<char>(size >> (8 * i));
  }
}

}  // namespace twite::cli
