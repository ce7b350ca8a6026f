#include <csetjmp>
#include <cstdio>
#include <string>

// libjpeg's headers need <cstdio> before them, and each other in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "formats/format_error.h"
#include "formats/picture.h"

namespace twite::cli {
namespace {

// Turns libjpeg's failures, which must not return, into exceptions without unwinding its frames.
class Decoder {
 public:
  Decoder() {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.error_exit = [](j_common_ptr common) {
      std::longjmp(static_cast<Decoder*>(common->client_data)->escape_, 1);
    };
    // Cameras write small oddities that do no harm. Missing or garbled data would be made up.
    errors_.emit_message = [](j_common_ptr common, int /*level*/) {
      const int code = common->err->msg_code;
      if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
          code == JWRN_MUST_RESYNC) {
        common->err->error_exit(common);
      }
    };
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&state); }

  // `calls` may create no object with a destructor.
  template <class Calls>
  void attempt(const Calls& calls) {
    if (setjmp(escape_) == 0) return calls();
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state), message);
    throw FormatError(std::string("the JPEG is damaged or of an unknown kind: ") + message);
  }

  jpeg_decompress_struct state = {};

 private:
  jpeg_error_mgr errors_ = {};
  std::jmp_buf escape_ = {};
};

// CMYK files store the ink inverted, as Adobe's programs do.
void ink_to_light(std::vector<uint8_t>& pixels) {
  for (size_t i = 0; i < pixels.size(); i += Picture::kChannels) {
    for (int c = 0; c < 3; ++c) pixels[i + c] = (pixels[i + c] * pixels[i + 3] + 127) / 255;
    pixels[i + 3] = 255;
  }
}

// EXIF and XMP are both kept in APP1 segments.
PictureTags tags_of(const jpeg_decompress_struct& state) {
  PictureTags tags;
  for (const auto* marker = state.marker_list; marker != nullptr; marker = marker->next) {
    std::string segment(marker->data, marker->data + marker->data_length);
    (segment.starts_with("Exif") ? tags.exif : tags.xmp).push_back(std::move(segment));
  }
  return tags;
}

}  // namespace

bool is_jpeg(std::string_view file) { return file.starts_with("\xff\xd8"); }

Picture decode_jpeg(std::string_view file) {
  Decoder decoder;
  jpeg_decompress_struct& state = decoder.state;
  decoder.attempt([&] {
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg_save_markers(&state, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&state, TRUE);
  });
  Picture picture(state.image_width, state.image_height);
  if (state.out_color_space != JCS_CMYK) state.out_color_space = JCS_EXT_RGBA;
  decoder.attempt([&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < state.output_height) {
      JSAMPROW row =
          &picture.pixels[size_t{state.output_scanline} * picture.width * Picture::kChannels];
      jpeg_read_scanlines(&state, &row, 1);
    }
  });
  if (state.out_color_space == JCS_CMYK) ink_to_light(picture.pixels);
  return turn(std::move(picture), orientation_of(tags_of(state)));
}

}  // namespace twite::cli
