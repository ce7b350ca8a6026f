// MediaPipe's MaxUnpooling2D, which puts pooled values back where they came from.

#include <algorithm>

#include "ops/custom_options.h"
#include "ops/operator.h"
#include "ops/real_valued.h"
#include "ops/window.h"

namespace twite::ops {
namespace {

// Two operators share this name. Float indices number the taps of a window, and int32 ones the
// elements of an output image.
class MaxUnpooling : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const Tensor input = node.input(0);
    const Tensor indices = node.input(1);
    TWITE_TRY(input.expect_rank(4, "the input"));
    TWITE_TRY(indices.expect_type({kTfLiteFloat32, kTfLiteInt32}, "the index tensor"));
    TWITE_TRY(indices.expect_shape(input.shape(), "the index tensor"));
    TWITE_ASSIGN(params_, raw_pool_params(node));
    TWITE_REQUIRE(std::min({params_.filter_height, params_.filter_width, params_.stride_height,
                            params_.stride_width}) > 0,
                  "the filter sizes and strides must be positive");
    const auto length = [&](int64_t size, int taps, int stride) {
      if (indices.type() == kTfLiteFloat32 || size == 0) return size * taps;
      return params_.padding == kTfLitePaddingSame ? size * stride : (size - 1) * stride + taps;
    };
    return node.set_output(
        0, kTfLiteFloat32,
        {input.dim(0), length(input.dim(1), params_.filter_height, params_.stride_height),
         length(input.dim(2), params_.filter_width, params_.stride_width), input.dim(3)});
  }

  Status eval(const Node& node) override {
    std::fill_n(node.output().data<float>(), node.output().size(), 0.0F);
    return node.input(1).type() == kTfLiteInt32 ? place_by_offset(node) : place_by_tap(node);
  }

 private:
  static Status place_by_offset(const Node& node) {
    const int64_t count = node.input(0).shape().size(1, 4);
    const int64_t room = node.output().shape().size(1, 4);
    for (int64_t item = 0; item < node.input(0).dim(0); ++item) {
      for (int64_t i = item * count; i < (item + 1) * count; ++i) {
        const int32_t offset = node.input(1).data<int32_t>()[i];
        TWITE_REQUIRE(offset >= 0 && offset < room, "index {} is outside an image of {} values",
                      offset, room);
        node.output().data<float>()[item * room + offset] = node.input(0).data<float>()[i];
      }
    }
    return {};
  }

  Status place_by_tap(const Node& node) const {
    const Tensor input = node.input(0);
    const Tensor output = node.output();
    const auto window = [&](int axis, int taps, int stride) {
      return make_window(output.dim(axis), taps, stride, 1, params_.padding);
    };
    TWITE_ASSIGN(const Window rows, window(1, params_.filter_height, params_.stride_height));
    TWITE_ASSIGN(const Window columns, window(2, params_.filter_width, params_.stride_width));
    const double taps = static_cast<double>(rows.taps) * columns.taps;
    const Shape extents = input.shape();
    const Shape strides = output.shape().strides();
    Shape at = Shape::filled(4, 0);
    for (int64_t i = 0, count = input.size(); i < count; ++i, advance(at, extents)) {
      const float index = node.input(1).data<float>()[i];
      TWITE_REQUIRE(index >= 0 && index < taps, "index {} is outside a window of {}", index, taps);
      const auto tap = static_cast<int64_t>(index);
      const int64_t y = at[1] * rows.stride - rows.padding + tap / columns.taps;
      const int64_t x = at[2] * columns.stride - columns.padding + tap % columns.taps;
      if (y < 0 || y >= rows.input || x < 0 || x >= columns.input) continue;
      output.data<float>()[at[0] * strides[0] + y * strides[1] + x * strides[2] + at[3]] =
          input.data<float>()[i];
    }
    return {};
  }

  TfLitePoolParams params_{};
};

constexpr ValueRule kUnpools = {.is_native = has_no_scales, .activation = raw_pool_activation};

}  // namespace

extern const Operator kMaxUnpooling2d = {
    .create = real_valued<kUnpools, MaxUnpooling>,
    .inputs = 2,
    .types = kFloat32,
    .note = "From MediaPipe. Float32 indices count within a window, int32 ones within an image."};

}  // namespace twite::ops
