#include "feed/inputs.h"

#include <cstdlib>
#include <memory>
#include <random>

#include "common/files.h"
#include "common/text.h"
#include "feed/array_input.h"
#include "feed/picture_input.h"
#include "formats/mistaken.h"
#include "formats/npy.h"
#include "tensorflow/lite/string_util.h"

namespace twite::cli {
namespace {

// The text as every element of the input.
Array string_input(std::string_view text, const InputSpec& input) {
  tflite::DynamicBuffer strings;
  for (size_t i = 0; i < element_count(input.shape); ++i) {
    if (strings.AddString(text.data(), text.size()) != kTfLiteOk) throw Error("is too long");
  }
  char* buffer = nullptr;
  const int size = strings.WriteToBuffer(&buffer);
  if (size < 0) throw std::bad_alloc();
  const std::unique_ptr<char, void (*)(void*)> owner(buffer, std::free);
  return {kTfLiteString, input.shape, std::string(buffer, size)};
}

bool is_named_as_picture(const std::string& path) {
  return has_extension(path, {".jpg", ".jpeg", ".png"});
}

bool may_be_raw(const std::string& path) {
  return !is_named_as_picture(path) && !has_extension(path, {".npy", ".wav"});
}

std::string why_unreadable(const std::string& path, const std::string& file,
                           const InputSpec& input) {
  std::string message =
      sound_layout(input) ? "is no WAV or .npy file" : "is no JPEG, PNG or .npy file";
  if (const std::string kind = describe_mistaken_input(file); !kind.empty()) {
    message += " but " + kind;
  } else if (may_be_raw(path)) {
    message += ", and as raw data it has " + counted(file.size(), "byte") + " where the input, " +
               describe(input.type, input.shape) + ", has " + std::to_string(input.bytes);
    if (has_extension(path, {".txt"})) message += "; a label file goes after --labels";
  }
  return message;
}

Input from_sound(Sound sound, const InputSpec& input, const Job& job) {
  const int rate = sound.rate;
  Recording recording(std::move(sound), input, job.sample_rate);
  Array array = recording.window(0);
  std::string assumed;
  if (job.sample_rate == 0 && input.metadata.sample_rate == 0) {
    assumed = "sound at " + std::to_string(rate) +
              " Hz as recorded, since the model does not say; --sample-rate converts it";
  }
  return {.array = std::move(array), .assumed = assumed, .recording = std::move(recording)};
}

Input decode(const std::string& path, std::string file, const InputSpec& input, const Job& job) {
  if (input.type == kTfLiteString) return {string_input(file, input)};
  // Raw data can start with any bytes, so its size speaks before any magic number.
  if (may_be_raw(path) && file.size() == input.bytes) return {{input.type, input.shape, file}};
  if (is_jpeg(file)) return picture_to_input(decode_jpeg(file), input, job.scaling);
  if (is_png(file)) return picture_to_input(decode_png(file), input, job.scaling);
  if (is_wav(file)) return from_sound(decode_wav(std::move(file)), input, job);
  if (is_npy(file)) return array_to_input(decode_npy(file), input, job.scaling);
  throw Error(why_unreadable(path, file, input));
}

}  // namespace

Input read_input(const std::string& path, const InputSpec& input, const Job& job) {
  std::string file = read_file(path);
  return about_file(path, [&] { return decode(path, std::move(file), input, job); });
}

bool is_named_for(const std::string& path, const InputSpec& input) {
  if (input.type == kTfLiteString) return true;
  if (is_named_as_picture(path)) return picture_size(input.signature).has_value();
  if (has_extension(path, {".wav"})) return sound_layout(input).has_value();
  return has_extension(path, {".npy", ".bin", ".raw"});
}

Array random_input(const InputSpec& input) {
  if (input.type == kTfLiteString) return string_input("", input);
  Array array = {input.type, input.shape, std::string(input.bytes, '\0')};
  std::minstd_rand random;
  if (input.is_float()) {
    std::vector<double> values(element_count(input.shape));
    for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
    array.bytes = from_reals(values, input.type);
  } else if (input.quantization.scale != 0) {
    for (char& byte : array.bytes) byte = static_cast<char>(random() >> 8);
  }
  return array;
}

}  // namespace twite::cli
