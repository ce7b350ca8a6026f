// Bicubic resizing, which no built-in operator does.

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/flex/attributes.h"
#include "ops/flex/flex.h"
#include "ops/image/kernels.h"

namespace twite::ops::flex {
namespace {

struct CubicTap {
  int64_t index;
  float weight;
};

// Keys' kernel, whose slope at a distance of 1 is `slope`.
float cubic_weight(float distance, float slope) {
  return distance <= 1 ? ((slope + 2) * distance - (slope + 3)) * distance * distance + 1
                       : (((distance - 5) * distance + 8) * distance - 4) * slope;
}

// With half-pixel centres, taps outside the image are dropped. Otherwise they repeat its edge.
std::array<CubicTap, 4> cubic_taps(int64_t at, int64_t input, int64_t output,
                                   TfLiteResizeBilinearParams params) {
  // TensorFlow knows the weights only at so many places between two pixels.
  constexpr float kPhases = 1024;
  const int64_t ends = params.align_corners && output > 1 ? 1 : 0;
  const float scale = static_cast<float>(input - ends) / static_cast<float>(output - ends);
  const float centre = params.half_pixel_centers ? 0.5F : 0;
  const float place = (static_cast<float>(at) + centre) * scale - centre;
  const float phase = std::rint((place - std::floor(place)) * kPhases) / kPhases;
  std::array<CubicTap, 4> taps{};
  float total = 0;
  for (int i = 0; i < 4; ++i) {
    const int64_t index = static_cast<int64_t>(std::floor(place)) + i - 1;
    taps[i] = {std::clamp<int64_t>(index, 0, input - 1),
               cubic_weight(std::abs(static_cast<float>(i - 1) - phase),
                            params.half_pixel_centers ? -0.5F : -0.75F)};
    if (params.half_pixel_centers && index != taps[i].index) taps[i].weight = 0;
    total += taps[i].weight;
  }
  for (CubicTap& tap : taps) tap.weight /= total;
  return taps;
}

class ResizeBicubic final : public Kernel {
  Status prepare(const Node& node) override {
    TWITE_ASSIGN(const Shape resized, resized_shape(node));
    return node.set_output(0, kTfLiteFloat32, resized);
  }

  Status eval(const Node& node) override {
    const auto& params = node.params<TfLiteResizeBilinearParams>();
    const Shape from = node.input(0).shape();
    const Shape to = node.output().shape();
    const int64_t channels = from[3];
    float* out = node.output().data<float>();
    for (int64_t line = 0; line < to[0] * to[1]; ++line) {
      const float* image = node.input(0).data<float>() + line / to[1] * from.size(1, 4);
      const auto rows = cubic_taps(line % to[1], from[1], to[1], params);
      for (int64_t x = 0; x < to[2]; ++x, out += channels) {
        std::fill_n(out, channels, 0.0F);
        for (const CubicTap column : cubic_taps(x, from[2], to[2], params)) {
          for (const CubicTap row : rows) {
            const float* pixel = image + (row.index * from[2] + column.index) * channels;
            for (int64_t c = 0; c < channels; ++c) out[c] += row.weight * column.weight * pixel[c];
          }
        }
      }
    }
    return {};
  }
};

constexpr Operator kResizeBicubic = {
    .create = make<ResizeBicubic>, .inputs = 2, .types = kFloat32, .shape_inputs = {1}};

void read_bicubic(Attributes& attributes, Translation& to) {
  to.set_options(TfLiteResizeBilinearParams{attributes.flag("align_corners"),
                                            attributes.flag("half_pixel_centers")});
}

}  // namespace

void add_bicubic(FlexOperators& table) {
  add(table, "ResizeBicubic", {&kResizeBicubic, read_bicubic});
}

}  // namespace twite::ops::flex
