#include "formats/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "formats/format_error.h"

namespace twite::cli {
namespace {

constexpr size_t kMostPixels = size_t{1} << 28;

// The source pixels, along one axis, that make one pixel of the result.
struct Footprint {
  int first;
  std::vector<double> weights;
};

std::vector<Footprint> footprints(int from, int to) {
  const double ratio = static_cast<double>(from) / to;
  const double radius = std::max(ratio, 1.0);
  std::vector<Footprint> result(to);
  for (int i = 0; i < to; ++i) {
    const double centre = (i + 0.5) * ratio - 0.5;
    const int last = std::min(from - 1, static_cast<int>(std::floor(centre + radius)));
    Footprint& footprint = result[i];
    footprint.first = std::max(0, static_cast<int>(std::ceil(centre - radius)));
    double total = 0;
    for (int source = footprint.first; source <= last; ++source) {
      total += footprint.weights.emplace_back(1 - std::abs(source - centre) / radius);
    }
    for (double& weight : footprint.weights) weight /= total;
  }
  return result;
}

// Resizes a sequence whose items are each `item_size` values, and appends it to `result`.
void filter(const std::vector<double>& source, const std::vector<Footprint>& footprints,
            size_t item_size, std::vector<double>& result) {
  for (const Footprint& footprint : footprints) {
    result.resize(result.size() + item_size);
    double* sum = &result[result.size() - item_size];
    const double* item = &source[footprint.first * item_size];
    for (const double weight : footprint.weights) {
      for (size_t i = 0; i < item_size; ++i) sum[i] += weight * item[i];
      item += item_size;
    }
  }
}

void convert_pixel(const uint8_t* rgba, int channels, double* values) {
  const auto on_white = [&](int channel) { return 255 - (255 - rgba[channel]) * rgba[3] / 255.0; };
  if (channels == 1) {
    *values = 0.299 * on_white(0) + 0.587 * on_white(1) + 0.114 * on_white(2);
  } else {
    for (int c = 0; c < channels; ++c) values[c] = channels == 4 ? rgba[c] : on_white(c);
  }
}

}  // namespace

Picture::Picture(size_t width, size_t height)
    : width(static_cast<int>(width)), height(static_cast<int>(height)) {
  if (width == 0 || height == 0 || height > kMostPixels / width) {
    throw FormatError(fmt::format("a picture of {}x{} pixels is out of range", width, height));
  }
  pixels.resize(width * height * kChannels);
}

Picture turn(Picture picture, Orientation orientation) {
  const auto [transposes, mirrors_across, mirrors_down] = orientation;
  if (!transposes && !mirrors_across && !mirrors_down) return picture;
  Picture turned(transposes ? picture.height : picture.width,
                 transposes ? picture.width : picture.height);
  for (int y = 0; y < turned.height; ++y) {
    const int row = mirrors_down ? turned.height - 1 - y : y;
    for (int x = 0; x < turned.width; ++x) {
      const int column = mirrors_across ? turned.width - 1 - x : x;
      std::copy_n(transposes ? picture.at(row, column) : picture.at(column, row),
                  Picture::kChannels, turned.at(x, y));
    }
  }
  return turned;
}

std::vector<double> resample(const Picture& picture, int width, int height, int channels) {
  const std::vector<Footprint> across = footprints(picture.width, width);
  std::vector<double> row(static_cast<size_t>(picture.width) * channels);
  std::vector<double> narrowed;
  const uint8_t* pixel = picture.pixels.data();
  for (int y = 0; y < picture.height; ++y) {
    for (size_t x = 0; x < picture.width; ++x, pixel += Picture::kChannels) {
      convert_pixel(pixel, channels, &row[x * channels]);
    }
    filter(row, across, channels, narrowed);
  }
  std::vector<double> result;
  filter(narrowed, footprints(picture.height, height), static_cast<size_t>(width) * channels,
         result);
  return result;
}

}  // namespace twite::cli
