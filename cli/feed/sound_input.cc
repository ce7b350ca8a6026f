#include "feed/sound_input.h"

#include <algorithm>
#include <climits>

#include "common/error.h"
#include "formats/sound_conversion.h"

namespace twite::cli {
namespace {

// Without metadata, this tells the time axis from the channels, and a waveform from features.
constexpr int kMostGuessedChannels = 2;
constexpr int kFewestGuessedFrames = 16;
constexpr TfLiteQuantizationParams kPcm16 = {1.0F / 32768, 0};

// The longest axis, or else the last open one. An open first axis among several is the batch.
int time_axis_of(const Shape& signature) {
  for (int axis = static_cast<int>(signature.size()) - 1; axis > 0; --axis) {
    if (signature[axis] < 0) return axis;
  }
  const auto longest = std::max_element(signature.begin(), signature.end());
  return *longest > kMostGuessedChannels ? static_cast<int>(longest - signature.begin()) : 0;
}

SoundLayout required_layout(const InputSpec& input) {
  if (const std::optional<SoundLayout> layout = sound_layout(input)) return *layout;
  throw Error("is a sound, but the input is " + describe(input.type, input.signature) +
              ", which is no waveform");
}

int wanted_rate(const Sound& sound, const InputSpec& input, int given) {
  if (given > 0) return given;
  const uint32_t stated = input.metadata.sample_rate;
  if (stated == 0) return sound.rate;
  if (stated < Sound::kLowestRate || stated > Sound::kHighestRate) {
    throw Error("the model asks for " + std::to_string(stated) + " Hz; give --sample-rate");
  }
  return static_cast<int>(stated);
}

}  // namespace

std::optional<SoundLayout> sound_layout(const InputSpec& input) {
  const Shape& signature = input.signature;
  const bool holds_levels = input.is_float() || input.is_quantized() || input.type == kTfLiteInt16;
  if (!holds_levels || signature.empty() || std::count(signature.begin(), signature.end(), 0) > 0) {
    return std::nullopt;
  }
  const int time_axis = time_axis_of(signature);
  SoundLayout layout = {time_axis, 1, false, signature[time_axis]};
  for (int axis = 0; axis < signature.size(); ++axis) {
    if (axis == time_axis || signature[axis] <= 1) continue;
    if (layout.channels > 1) return std::nullopt;
    layout.channels = signature[axis];
    layout.channels_first = axis < time_axis;
  }

  const uint32_t stated = input.metadata.channels;
  if (stated > 1 && layout.channels == 1 && layout.frames > 0 && layout.frames % stated == 0) {
    // The channels take turns along the one axis.
    return SoundLayout{time_axis, static_cast<int>(stated), false,
                       static_cast<int>(layout.frames / stated)};
  }
  const bool is_plausible = layout.channels <= kMostGuessedChannels &&
                            (layout.frames < 0 || layout.frames >= kFewestGuessedFrames);
  return is_plausible || layout.channels == stated ? std::optional(layout) : std::nullopt;
}

Recording::Recording(Sound sound, const InputSpec& input, int rate)
    : input_(&input), layout_(required_layout(input)), sound_(std::move(sound)) {
  rate = wanted_rate(sound_, input, rate);
  sound_ = change_rate(change_channels(std::move(sound_), layout_.channels), rate);
  window_frames_ = is_cut() ? layout_.frames : sound_.frames();
  if (window_frames_ > INT_MAX) throw Error("is too long for one tensor");
}

Array Recording::window(size_t index) const {
  const size_t channels = sound_.channels;
  const size_t first = index * window_frames_;
  std::vector<double> levels(window_frames_ * channels);
  for (size_t frame = 0; frame < window_frames_ && first + frame < sound_.frames(); ++frame) {
    for (size_t c = 0; c < channels; ++c) {
      levels[layout_.channels_first ? c * window_frames_ + frame : frame * channels + c] =
          sound_.samples[(first + frame) * channels + c];
    }
  }
  Shape shape = input_->signature;
  if (!is_cut()) shape[layout_.time_axis] = static_cast<int>(window_frames_);
  std::replace(shape.begin(), shape.end(), -1, 1);
  const TfLiteQuantizationParams steps = input_->is_quantized() ? input_->quantization : kPcm16;
  return {input_->type, shape, from_reals(levels, input_->type, steps)};
}

double Recording::start_of(size_t index) const {
  return static_cast<double>(std::min(index * window_frames_, sound_.frames())) / sound_.rate;
}

}  // namespace twite::cli
