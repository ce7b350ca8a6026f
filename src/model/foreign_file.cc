#include "model/foreign_file.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace twite {
namespace {

constexpr const char* kKeras = "it is a Keras model; convert it to .tflite first";
constexpr const char* kPyTorch = "it is a PyTorch file; convert the model to .tflite first";

struct Magic {
  size_t offset;
  std::string_view bytes;
  const char* description;
};

constexpr std::array kMagics = {
    Magic{0, "version https://git-lfs",
          "it is a Git LFS pointer; fetch the model with 'git lfs pull'"},
    Magic{0, "/annex/objects/", "it is a git-annex pointer; fetch the model with 'git annex get'"},
    Magic{0, "\x1f\x8b", "it is a gzip archive; unpack it first"},
    Magic{0, "\3757zXZ", "it is an xz archive; unpack it first"},
    Magic{0, "\x28\xb5\x2f\xfd", "it is a zstd archive; unpack it first"},
    Magic{0, "BZh", "it is a bzip2 archive; unpack it first"},
    Magic{257, "ustar", "it is a tar archive; unpack it first"},
    Magic{0, "LITERTLM", "it is a .litertlm bundle, which is for the LiteRT-LM runtime"},
    Magic{0, "GGUF", "it is a GGUF model, which is for llama.cpp and its like"},
    Magic{0, "\x89HDF", kKeras},
    Magic{0, "\x80\x02\x8a\x0a", kPyTorch},
    Magic{8, "{\"", "it holds safetensors weights; convert the model to .tflite first"},
    Magic{0, "\x08\x01\x12", "it is a TensorFlow SavedModel; convert it to .tflite first"},
    Magic{4, "ET1", "it is an ExecuTorch program"},
    Magic{0, "\x89PNG", "it is a PNG picture"},
    Magic{0, "\xff\xd8\xff", "it is a JPEG picture"},
    Magic{0, "\x93NUMPY", "it is a NumPy array"},
};

bool has_at(std::string_view bytes, size_t offset, std::string_view magic) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(magic);
}

bool contains(std::string_view bytes, std::string_view part) {
  return bytes.find(part) != std::string_view::npos;
}

// The names of a zip's entries are listed at its end.
const char* describe_zip(std::string_view bytes) {
  const std::string_view names =
      bytes.substr(bytes.size() - std::min<size_t>(bytes.size(), 1 << 20));
  if (contains(names, "data.pkl")) return kPyTorch;
  if (contains(names, ".weights.h5")) return kKeras;
  return "it is a zip archive, such as a MediaPipe .task bundle; unzip it and use a .tflite file "
         "from inside";
}

// ONNX has no magic number. It starts with its version, from 3 up, then a field with a length.
bool looks_like_onnx(std::string_view bytes) {
  return bytes.size() > 3 && bytes[0] == 0x08 && bytes[1] >= 3 && bytes[1] < 32 &&
         (bytes[2] & 7) == 2;
}

const char* describe_text(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 256);
  const bool is_text = std::all_of(start.begin(), start.end(), [](unsigned char c) {
    return c >= ' ' || c == '\t' || c == '\n' || c == '\r';
  });
  if (!is_text) return nullptr;
  const size_t first = start.find_first_not_of(" \t\r\n\xef\xbb\xbf");  // Also a byte-order mark.
  if (has_at(start, first, "<")) {
    return "it is an HTML or XML page; the download probably saved a web page instead of the model";
  }
  return has_at(start, first, "{") ? "it is JSON text" : "it is a text file";
}

}  // namespace

const char* describe_foreign_file(std::string_view bytes) {
  if (bytes.empty()) return "it is empty";
  // A .task bundle may start with zeros, which align its first entry.
  if (has_at(bytes, bytes.substr(0, 16).find_first_not_of('\0'), "PK\x03\x04")) {
    return describe_zip(bytes);
  }
  const char* text = describe_text(bytes);
  for (const Magic& magic : kMagics) {
    // Text may hold anything after its start.
    if ((text == nullptr || magic.offset == 0) && has_at(bytes, magic.offset, magic.bytes)) {
      return magic.description;
    }
  }
  if (text != nullptr) return text;
  if (looks_like_onnx(bytes)) return "it looks like an ONNX model; convert it to .tflite first";
  if (bytes.size() < 8) return "it is cut off after a few bytes";
  return "it lacks the identifier 'TFL3' of a .tflite file";
}

}  // namespace twite
