#include "formats/wav.h"

#include <fmt/format.h>
#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "formats/format_error.h"
#include "formats/wav_length.h"

namespace twite::cli {
namespace {

// A file in memory, as libsndfile reads one.
struct SoundBytes {
  std::string_view bytes;
  sf_count_t position = 0;

  static SoundBytes& of(void* self) { return *static_cast<SoundBytes*>(self); }
  static sf_count_t length(void* self) { return std::ssize(of(self).bytes); }
  static sf_count_t tell(void* self) { return of(self).position; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? tell(self) : length(self);
    if (offset < -from || offset > SF_COUNT_MAX - from) return -1;
    return of(self).position = from + offset;
  }

  static sf_count_t read(void* to, sf_count_t count, void* self) {
    if (tell(self) >= length(self) || count <= 0) return 0;
    count = of(self).bytes.copy(static_cast<char*>(to), count, tell(self));
    of(self).position += count;
    return count;
  }
};

// Floats should reach 1, but programs that cast 16-bit samples without dividing them save 32,768.
float full_scale_of(const std::vector<float>& samples) {
  constexpr float kPcm16Scale = 32768;
  constexpr float kMostHeadroom = 16;  // Recorders and mixers let floats pass 1.
  constexpr float kQuietestPcm16 = 256;
  float peak = 0;
  bool are_whole = true;
  for (const float sample : samples) {
    if (!std::isfinite(sample)) {
      throw FormatError("the WAV is damaged: a sample is infinite or not a number");
    }
    peak = std::max(peak, std::abs(sample));
    are_whole &= sample == std::trunc(sample);
  }
  const bool is_too_loud_for_levels = are_whole ? peak > 2 : peak >= kQuietestPcm16;
  // Filtering may have taken the samples somewhat past their range.
  if (is_too_loud_for_levels && peak <= 2 * kPcm16Scale) return kPcm16Scale;
  if (peak <= kMostHeadroom) return 1;
  throw FormatError(
      fmt::format("its float samples reach {:.6g}, which suits neither a full scale of 1 nor one "
                  "of 32768; scale them to 1",
                  peak));
}

}  // namespace

bool is_wav(std::string_view file) {
  const std::string_view kind = file.substr(0, 4);
  return file.size() >= 12 && file.substr(8, 4) == "WAVE" &&
         (kind == "RIFF" || kind == "RIFX" || kind == "RF64");
}

Sound decode_wav(std::string file) {
  correct_wav_length(file);
  SoundBytes source = {file};
  SF_VIRTUAL_IO access = {SoundBytes::length, SoundBytes::seek, SoundBytes::read, nullptr,
                          SoundBytes::tell};
  SF_INFO info = {};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> reader(
      sf_open_virtual(&access, SFM_READ, &info, &source), sf_close);
  if (!reader) {
    throw FormatError(std::string("the WAV is damaged or of an unknown kind: ") +
                      sf_strerror(nullptr));
  }
  if (info.samplerate < Sound::kLowestRate || info.samplerate > Sound::kHighestRate) {
    throw FormatError(fmt::format("a sample rate of {} Hz is out of range", info.samplerate));
  }

  // In blocks, because the count of frames in a compressed file's header may be anything.
  constexpr sf_count_t kBlockFrames = 4096;
  Sound sound = {info.samplerate, info.channels};
  std::vector<float> block(kBlockFrames * info.channels);
  sound.samples.reserve(std::min<uint64_t>(info.frames, file.size() / info.channels) *
                        info.channels);
  for (sf_count_t count; (count = sf_readf_float(reader.get(), block.data(), kBlockFrames)) > 0;) {
    sound.samples.insert(sound.samples.end(), block.begin(), block.begin() + count * info.channels);
  }
  if (sf_error(reader.get()) != SF_ERR_NO_ERROR) {
    throw FormatError(std::string("the WAV is damaged: ") + sf_strerror(reader.get()));
  }
  if (sound.samples.empty()) throw FormatError("holds no sound");
  const float full_scale = full_scale_of(sound.samples);
  for (float& sample : sound.samples) sample /= full_scale;
  return sound;
}

}  // namespace twite::cli
