#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "ops/bounded_vector.h"
#include "ops/dispatch.h"
#include "ops/image/kernels.h"
#include "ops/quantization.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

template <class Params>
class Resize : public ResizeKernel {
 public:
  Status prepare(const Node& node) override {
    constexpr bool kNearest = std::is_same_v<Params, TfLiteResizeNearestNeighborParams>;
    const auto& params = node.params<Params>();
    const Tensor input = node.input(0);
    TWITE_ASSIGN(const Shape resized, resized_shape(node));
    TWITE_REQUIRE(kNearest || !params.align_corners || !params.half_pixel_centers,
                  "align_corners and half_pixel_centers exclude each other");
    TWITE_TRY(node.set_output(0, input.type(), resized));
    const auto sampling = [&](int axis) {
      return Sampling{input.dim(axis), node.output().dim(axis), kNearest, params.align_corners,
                      params.half_pixel_centers};
    };
    rows_ = sampling(1);
    columns_ = sampling(2);
    samples_.clear();
    return {};
  }

 protected:
  const BoundedVector<Sample>& column_samples() {
    if (samples_.empty()) {
      samples_.reserve(columns_.output);
      for (int x = 0; x < columns_.output; ++x) samples_.push_back(columns_.at(x));
    }
    return samples_;
  }

 private:
  BoundedVector<Sample> samples_;
};

// Tensors that share a scale are interpolated as they are stored.
class ResizeBilinear : public Resize<TfLiteResizeBilinearParams> {
 public:
  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    for_type<float, int8_t, uint8_t, int16_t>(input.type(), [&]<class T>() {
      const int64_t channels = input.dim(3);
      const int64_t line = columns_.input * channels;
      T* output = node.output().data<T>();
      for (int64_t item = 0; item < input.dim(0); ++item) {
        const T* image = input.data<T>() + item * rows_.input * line;
        for (int y = 0; y < rows_.output; ++y) {
          const Sample row = rows_.at(y);
          output = blend(image + row.low * line, image + row.high * line, row.fraction, channels,
                         output);
        }
      }
    });
    return {};
  }

 private:
  template <class T>
  T* blend(const T* above, const T* below, float fraction, int64_t channels, T* output) {
    const auto between = [](float a, float b, float t) { return a + (b - a) * t; };
    for (const Sample column : column_samples()) {
      const int64_t left = column.low * channels;
      const int64_t right = column.high * channels;
      for (int64_t c = 0; c < channels; ++c) {
        const float top = between(above[left + c], above[right + c], column.fraction);
        const float bottom = between(below[left + c], below[right + c], column.fraction);
        *output++ = narrow<T>(between(top, bottom, fraction));
      }
    }
    return output;
  }

  template <class T>
  static T narrow(float value) {
    if constexpr (std::is_same_v<T, float>) {
      return value;
    } else {
      using Limits = std::numeric_limits<T>;
      return static_cast<T>(Rounding{.min = Limits::min(), .max = Limits::max()}(value));
    }
  }
};

class ResizeNearestNeighbor : public Resize<TfLiteResizeNearestNeighborParams> {
 public:
  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    const size_t pixel = input.dim(3) * type_bytes(input.type());
    std::byte* output = node.output().bytes();
    for (int64_t item = 0; item < input.dim(0); ++item) {
      for (int y = 0; y < rows_.output; ++y) {
        const std::byte* line =
            input.bytes() + (item * rows_.input + rows_.at(y).low) * columns_.input * pixel;
        for (const Sample column : column_samples()) {
          std::memcpy(output, line + column.low * pixel, pixel);
          output += pixel;
        }
      }
    }
    return {};
  }
};

constexpr ValueRule kGivesFloats = {
    .is_native = [](const Node&, const ValueRule&) { return false; }, .takes_integers = true};

}  // namespace

Result<Shape> resized_shape(const Node& node) {
  const Tensor input = node.input(0);
  TWITE_TRY(input.expect_rank(4, "the input"));
  TWITE_TRY(node.input(1).expect_shape({2}, "the size"));
  TWITE_ASSIGN(const Shape size, node.input(1).to_list("the size"));
  TWITE_REQUIRE(size[0] > 0 && size[1] > 0, "the size must be positive, but is {}", size);
  TWITE_REQUIRE(input.dim(1) > 0 && input.dim(2) > 0, "the input of shape {} has no pixels",
                input.shape());
  return Shape{input.dim(0), size[0], size[1], input.dim(3)};
}

// TensorFlow's own form, whose result is float32 whatever the input is.
extern const Operator kResizeIntegersToFloats = {
    .create = real_valued<kGivesFloats, ResizeBilinear>,
    .inputs = 2,
    .types = kIntegerTypes,
    .shape_inputs = {1}};
extern const Operator kResizeBilinear = {.create = real_valued<kMovesLevels<0>, ResizeBilinear>,
                                         .inputs = 2,
                                         .types = kFloat32 | kQuantized,
                                         .shape_inputs = {1}};
extern const Operator kResizeNearestNeighbor = {
    .create = real_valued<kMovesLevels<0>, ResizeNearestNeighbor>,
    .inputs = 2,
    .elements = Elements::kCopied,
    .types = kWholeByteTypes,
    .shape_inputs = {1}};

}  // namespace twite::ops
