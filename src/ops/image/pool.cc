// The pools, with MediaPipe's that also tells where each maximum is.

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "ops/bounded_vector.h"
#include "ops/custom_options.h"
#include "ops/dispatch.h"
#include "ops/elementwise/functions.h"
#include "ops/elementwise/fused.h"
#include "ops/image/kernels.h"
#include "ops/quantization.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

// One window of a pool, clipped to the input.
struct Area {
  int64_t position;  // Of the output pixel, over the whole batch.
  int64_t corner;    // The input pixel under the first tap that counts.
  int first_row;
  int first_column;
  int height;
  int width;

  int64_t size() const { return int64_t{height} * width; }
};

class Pool : public PoolKernel {
 public:
  Status prepare(const Node& node) override {
    return prepare_pool(node, node.params<TfLitePoolParams>());
  }

 protected:
  Status prepare_pool(const Node& node, const TfLitePoolParams& params) {
    const Tensor input = node.input(0);
    TWITE_TRY(input.expect_rank(4, "the input"));
    TWITE_ASSIGN(rows_, make_window(input.dim(1), params.filter_height, params.stride_height, 1,
                                    params.padding));
    TWITE_ASSIGN(columns_, make_window(input.dim(2), params.filter_width, params.stride_width, 1,
                                       params.padding));
    const TfLiteFusedActivation activation = clamp_or_none(params.activation);
    TWITE_ASSIGN(clamp_, clamp_for(activation));
    channels_ = input.dim(3);
    TWITE_TRY(
        node.set_output(0, input.type(), {input.dim(0), rows_.output, columns_.output, channels_}));
    return input.type() == kTfLiteFloat32 ? Status() : prepare_integers(node, activation);
  }

  template <class Visit>
  void for_each_area(const Node& node, Visit visit) const {
    int64_t position = 0;
    for (int64_t item = 0; item < node.input(0).dim(0); ++item) {
      for (int y = 0; y < rows_.output; ++y) {
        const int top = rows_.first_tap(y);
        const int height = rows_.end_tap(y) - top;
        const int64_t line = (item * rows_.input + rows_.source(y, top)) * columns_.input;
        for (int x = 0; x < columns_.output; ++x) {
          const int left = columns_.first_tap(x);
          visit(Area{position++, line + columns_.source(x, left), top, left, height,
                     columns_.end_tap(x) - left});
        }
      }
    }
  }

  // Applies `totals[c] = step(totals[c], value)` to every value of the area.
  template <class T, class Total, class Step>
  void fold(const T* input, const Area& area, Total* totals, Step step) const {
    const int64_t channels = channels_;
    for (int64_t y = 0; y < area.height; ++y) {
      const T* pixel = input + (area.corner + y * columns_.input) * channels;
      for (int x = 0; x < area.width; ++x, pixel += channels) {
        for (int64_t c = 0; c < channels; ++c) totals[c] = step(totals[c], pixel[c]);
      }
    }
  }

  // Sets each float result to `finish(total, area)`, starting each total at `start`.
  template <class Step, class Finish>
  void pool_floats(const Node& node, float start, Step step, Finish finish) const {
    for_each_area(node, [&](const Area& area) {
      float* results = node.output().data<float>() + area.position * channels_;
      std::fill_n(results, channels_, start);
      fold(node.input(0).data<float>(), area, results, step);
      const auto count = static_cast<float>(area.size());
      for (int64_t c = 0; c < channels_; ++c) results[c] = clamp_(finish(results[c], count));
    });
  }

  int64_t channels_ = 0;
  Clamp clamp_;
  Quantization input_quantization_;
  float output_scale_ = 1;
  Rounding rounding_;

 private:
  // Integers without a scale are pooled as the numbers that they are.
  Status prepare_integers(const Node& node, TfLiteFusedActivation activation) {
    if (is_quantized(node.input(0))) {
      TWITE_ASSIGN(input_quantization_, quantization_of(node.input(0), "the input"));
    }
    TfLiteTensor output = node.output().raw();
    if (!is_quantized(node.output())) {
      output.params = {input_quantization_.scale, input_quantization_.zero_point};
    }
    output_scale_ = output.params.scale;
    TWITE_ASSIGN(rounding_, rounding_into(Tensor(&output), activation));
    return {};
  }
};

class AveragePool : public Pool {
 public:
  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    if (input.type() == kTfLiteFloat32) {
      pool_floats(
          node, 0, [](float sum, float x) { return sum + x; },
          [](float sum, float count) { return sum / count; });
    }
    for_type<int8_t, uint8_t, int16_t>(input.type(), [&]<class T>() {
      for_each_area(node, [&](const Area& area) {
        sums_.assign(channels_, -area.size() * input_quantization_.zero_point);
        fold(input.data<T>(), area, sums_.data(), [](int64_t sum, T x) { return sum + x; });
        Rounding rounding = rounding_;
        rounding.multiplier =
            mean_multiplier(input_quantization_.scale, area.size(), output_scale_);
        T* results = node.output().data<T>() + area.position * channels_;
        for (const int64_t sum : sums_)
          *results++ = static_cast<T>(rounding(static_cast<float>(sum)));
      });
    });
    return {};
  }

 private:
  BoundedVector<int64_t> sums_;
};

class MaxPool : public Pool {
 public:
  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    if (input.type() == kTfLiteFloat32) {
      pool_floats(node, -std::numeric_limits<float>::infinity(), Maximum{},
                  [](float best, float /*count*/) { return best; });
    }
    for_type<int8_t, uint8_t, int16_t>(input.type(), [&]<class T>() {
      const auto ceiling = static_cast<T>(rounding_.max);
      for_each_area(node, [&](const Area& area) {
        T* results = node.output().data<T>() + area.position * channels_;
        std::fill_n(results, channels_, static_cast<T>(rounding_.min));
        fold(input.data<T>(), area, results,
             [ceiling](T best, T x) { return std::min(std::max(best, x), ceiling); });
      });
    });
    return {};
  }
};

class L2Pool : public Pool {
 public:
  Status eval(const Node& node) override {
    pool_floats(
        node, 0, [](float sum, float x) { return sum + x * x; },
        [](float sum, float count) { return std::sqrt(sum / count); });
    return {};
  }
};

// The second output is the number of the first greatest tap, as a float. The 0.1 that MediaPipe
// adds lets it survive truncation after arithmetic at low precision.
class MaxPoolingWithArgmax : public Pool {
 public:
  Status prepare(const Node& node) override {
    TWITE_ASSIGN(const TfLitePoolParams params, raw_pool_params(node));
    TWITE_TRY(prepare_pool(node, params));
    return node.set_output(1, kTfLiteFloat32, node.output().shape());
  }

  Status eval(const Node& node) override {
    for_each_area(node, [&](const Area& area) {
      float* maxima = node.output(0).data<float>() + area.position * channels_;
      float* taps = node.output(1).data<float>() + area.position * channels_;
      for (int64_t y = 0; y < area.height; ++y) {
        for (int64_t x = 0; x < area.width; ++x) {
          const float* pixel =
              node.input(0).data<float>() + (area.corner + y * columns_.input + x) * channels_;
          const int64_t tap = (area.first_row + y) * columns_.taps + area.first_column + x;
          for (int64_t c = 0; c < channels_; ++c) {
            if (y + x > 0 && (pixel[c] <= maxima[c] || std::isnan(maxima[c]))) continue;
            maxima[c] = pixel[c];
            taps[c] = static_cast<float>(tap) + 0.1F;
          }
        }
      }
      std::transform(maxima, maxima + channels_, maxima, clamp_);
    });
    return {};
  }
};

constexpr ValueRule kAverages = {.is_native = has_one_type_and_scale_per_tensor,
                                 .activation = curve_in<TfLitePoolParams>,
                                 .takes_integers = true};
constexpr ValueRule kPicksMaxima = {.is_native = shares_one_scale,
                                    .activation = curve_in<TfLitePoolParams>};
constexpr ValueRule kPicksMaximaAndTaps = {
    .is_native = has_no_scales,
    .activation = [](const Node& node) { return curve_or_none(raw_pool_activation(node)); }};

}  // namespace

extern const Operator kAveragePool2d = {.create = real_valued<kAverages, AveragePool>,
                                        .types = kFloat32 | kQuantized};
extern const Operator kMaxPool2d = {.create = real_valued<kPicksMaxima, MaxPool>,
                                    .types = kFloat32 | kQuantized};
extern const Operator kL2Pool2d = {.create = real_valued<kAverages, L2Pool>, .types = kFloat32};
extern const Operator kMaxPoolingWithArgmax2d = {
    .create = real_valued<kPicksMaximaAndTaps, MaxPoolingWithArgmax>,
    .outputs = 2,
    .types = kFloat32,
    .note = "From MediaPipe."};

}  // namespace twite::ops
