#include <png.h>

#include <algorithm>
#include <charconv>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <new>
#include <span>
#include <string>

#include "formats/format_error.h"
#include "formats/picture.h"

namespace twite::cli {
namespace {

// The signature and the IHDR chunk.
constexpr size_t kPngHeaderBytes = 33;
// An empty private chunk, with its checksum. The last capital tells editors not to copy it, so a
// drawing that somebody has worked on no longer has it.
constexpr std::string_view kOwnChunk("\0\0\0\0twIT\xd9\x1a\xf7\xa3", 12);

// Turns libpng's failures, which must not return, into results without unwinding its frames. Its
// simplified interface is of no use here: it converts gamma, and garbles interlaced 16-bit files.
class PngReader {
 public:
  explicit PngReader(std::string_view file) : unread_(file) {
    const auto fail = [](png_structp png, const char* message) {
      auto& self = *static_cast<PngReader*>(png_get_error_ptr(png));
      std::snprintf(self.message_, sizeof(self.message_), "%s", message);
      png_longjmp(png, 1);
    };
    state = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, auto) {});
    info = png_create_info_struct(state);
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(state, &unread_, [](png_structp png, png_bytep to, size_t size) {
      auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
      if (size > unread.size()) png_error(png, "it is cut off");
      unread.remove_prefix(unread.copy(reinterpret_cast<char*>(to), size));
    });
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&state, &info, nullptr); }

  // `calls` may create no object with a destructor.
  template <class Calls>
  bool succeeds(const Calls& calls) {
    if (setjmp(png_jmpbuf(state)) != 0) return false;
    calls();
    return true;
  }

  template <class Calls>
  void attempt(const Calls& calls) {
    if (!succeeds(calls)) throw FormatError(std::string("the PNG is damaged: ") + message_);
  }

  png_structp state;
  png_infop info;

 private:
  std::string_view unread_;
  char message_[200] = {};
};

// ImageMagick and GIMP keep a block as text: its name, its length, and lines of hexadecimal digits.
std::string from_raw_profile(std::string_view text) {
  for (int line = 0; line < 3; ++line) text.remove_prefix(text.find('\n') + 1);
  std::string digits(text);
  std::erase(digits, '\n');
  std::string bytes;
  for (size_t i = 0; i + 2 <= digits.size(); i += 2) {
    uint8_t byte = 0;
    std::from_chars(&digits[i], &digits[i + 2], byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

PictureTags tags_of(const PngReader& reader) {
  PictureTags tags;
  png_unknown_chunkp chunks = nullptr;
  const size_t chunk_count = png_get_unknown_chunks(reader.state, reader.info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, chunk_count)) {
    tags.exif.emplace_back(chunk.data, chunk.data + chunk.size);
  }
  png_textp texts = nullptr;
  const size_t text_count = png_get_text(reader.state, reader.info, &texts, nullptr);
  for (const png_text& text : std::span(texts, text_count)) {
    const std::string_view key = text.key;
    if (key == "XML:com.adobe.xmp") tags.xmp.emplace_back(text.text);
    if (key == "Raw profile type xmp") tags.xmp.push_back(from_raw_profile(text.text));
    if (key == "Raw profile type exif" || key == "Raw profile type APP1") {
      tags.exif.push_back(from_raw_profile(text.text));
    }
  }
  return tags;
}

}  // namespace

bool is_png(std::string_view file) { return file.starts_with("\x89PNG\r\n\x1a\n"); }

Picture decode_png(std::string_view file) {
  // Each may expand to 8 MB.
  constexpr int kMostTextChunks = 128;
  PngReader reader(file);
  png_structp png = reader.state;
  reader.attempt([&] {
    png_set_chunk_cache_max(png, kMostTextChunks);
    // As it is, because libpng drops the EXIF of writers that leave JPEG's mark in front.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS,
                                reinterpret_cast<png_const_bytep>("eXIf"), 1);
    png_read_info(png, reader.info);
  });
  Picture picture(png_get_image_width(png, reader.info), png_get_image_height(png, reader.info));
  std::vector<png_bytep> rows(picture.height);
  for (int y = 0; y < picture.height; ++y) rows[y] = picture.at(0, y);
  reader.attempt([&] {
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    png_read_image(png, rows.data());
  });
  // Tags may follow the pixels. A file that is damaged only there still has its whole picture.
  reader.succeeds([&] { png_read_end(png, reader.info); });
  return turn(std::move(picture), orientation_of(tags_of(reader)));
}

std::string encode_png(const Picture& picture) {
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = static_cast<png_uint_32>(picture.width),
                     .height = static_cast<png_uint_32>(picture.height),
                     .format = PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (!png_image_write_to_memory(&image, file.data(), &size, 0, picture.pixels.data(), 0,
                                 nullptr)) {
    throw FormatError(std::string("cannot make a PNG: ") + image.message);
  }
  file.resize(size);
  return file.insert(kPngHeaderBytes, kOwnChunk);
}

bool is_own_png(std::string_view start) {
  return is_png(start) &&
         start.substr(std::min(kPngHeaderBytes, start.size())).starts_with(kOwnChunk);
}

}  // namespace twite::cli
