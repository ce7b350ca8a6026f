#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace twite::cli {

struct Sound {
  // Rates outside these are refused, since converting from them takes memory without bound.
  static constexpr int kLowestRate = 1000;
  static constexpr int kHighestRate = 1'000'000;

  size_t frames() const { return samples.size() / channels; }

  int rate;  // Frames a second.
  int channels;
  // Frame by frame. Full scale is -1 to 1.
  std::vector<float> samples;
};

bool is_wav(std::string_view file);
// Takes RIFF, RIFX and RF64 files, in any encoding that libsndfile has. There is at least a frame.
Sound decode_wav(std::string file);

}  // namespace twite::cli
