// TRANSPOSE_CONV, CONV_3D_TRANSPOSE and MediaPipe's Convolution2DTransposeBias.

#include <algorithm>
#include <limits>

#include "ops/custom_options.h"
#include "ops/linear/kernels.h"
#include "ops/linear/product_scales.h"

namespace twite::ops {
namespace {

// The window that maps `output` positions back onto the `input` ones. Like TensorFlow Lite, it
// accepts an input of another length than the forward convolution would give.
Result<Window> transposed_window(int input, int64_t output, int taps, int stride, int dilation,
                                 TfLitePadding padding) {
  constexpr int64_t kLongest = std::numeric_limits<int>::max();
  TWITE_REQUIRE(output >= 0 && output <= kLongest, "an output length of {} is out of range",
                output);
  TWITE_ASSIGN(Window window,
               make_window(static_cast<int>(output), taps, stride, dilation, padding));
  TWITE_REQUIRE(int64_t{input} * stride + int64_t{taps} * dilation <= kLongest,
                "stride {} is too large for an input of length {}", stride, input);
  window.output = input;
  return window;
}

// Multiplies each input pixel by the filter, [planes, rows, columns, channels, depth], and adds the
// result of each tap to the output pixel that it reaches.
class TransposedConvolution : public ConvolutionKernel {
 public:
  Status eval(const Node& node) override {
    const int items = node.output().dim(0);
    const int64_t inputs = int64_t{planes_.output} * rows_.output * columns_.output;
    const int64_t outputs = int64_t{planes_.input} * rows_.input * columns_.input;
    product_.run(node, [&]<class Factor>(const Factor* input, const Factor* filter) {
      auto* sums = sums_.reserve<SumOf<Factor>>(outputs * channels_);
      for (int item = 0; item < items; ++item) {
        std::fill_n(sums, outputs * channels_, 0);
        add_up(input + item * inputs * depth_, inputs, filter, sums);
        for (int64_t i = 0; i < outputs; ++i) {
          product_.store(sums + i * channels_, item * outputs + i, item);
        }
      }
    });
    return {};
  }

 protected:
  // Comes after the windows.
  Status prepare_product(const Node& node, Product::Layout layout, const Shape& output_shape) {
    const Shape input = node.input(layout.input).shape();
    const Shape filter = node.input(layout.weights).shape();
    depth_ = input.back();
    channels_ = filter[layout.channel_axis];
    TWITE_REQUIRE(depth_ > 0 && depth_ == filter.back(),
                  "the input has {} channels, but the filter {}", depth_, filter.back());
    TWITE_REQUIRE(output_shape[0] == input[0] && output_shape.back() == channels_,
                  "the output shape {} must have the input's batch size {} and {} channels",
                  output_shape, input[0], channels_);
    layout.row_size = input.size(1, input.rank());
    if (layout.channel_axis == 0) layout.weights_swap = {channels_, filter.size(1, 3), depth_};
    return product_.prepare(node, layout, output_shape);
  }

  // For filters that are stored as [channels, rows, columns, depth].
  Status prepare_planar(const Node& node, const Product::Layout& layout,
                        const TfLiteTransposeConvParams& params, const Shape& output_shape) {
    const Tensor input = node.input(layout.input);
    const Tensor filter = node.input(layout.weights);
    TWITE_ASSIGN(rows_, transposed_window(input.dim(1), output_shape[1], filter.dim(1),
                                          params.stride_height, 1, params.padding));
    TWITE_ASSIGN(columns_, transposed_window(input.dim(2), output_shape[2], filter.dim(2),
                                             params.stride_width, 1, params.padding));
    return prepare_product(node, layout, output_shape);
  }

 private:
  template <class Factor>
  void add_up(const Factor* input, int64_t pixels, const Factor* filter, SumOf<Factor>* sums) {
    const int64_t width = channels_ * planes_.taps * rows_.taps * columns_.taps;
    auto* taps = taps_.reserve<SumOf<Factor>>(kRowsAtOnce * width);
    for (int64_t first = 0; first < pixels; first += kRowsAtOnce) {
      const int64_t count = std::min<int64_t>(pixels - first, kRowsAtOnce);
      multiply<Factor>({input + first * depth_, count}, {filter, width}, depth_, taps, width);
      for (int64_t i = 0; i < count; ++i) scatter(taps + i * width, first + i, sums);
    }
  }

  template <class Sum>
  void scatter(const Sum* taps, int64_t position, Sum* sums) const {
    for_each_tap(position, [&](int64_t tap, int64_t pixel) {
      for (int64_t c = 0; c < channels_; ++c) {
        sums[pixel * channels_ + c] += taps[tap * channels_ + c];
      }
    });
  }

  int64_t depth_ = 0;
  int64_t channels_ = 0;
  Scratch taps_;
};

// For the operators whose inputs are the output's shape, the filter and the data.
Result<Shape> requested_shape(const Node& node, int rank) {
  TWITE_TRY(node.input(1).expect_rank(rank, "the filter"));
  TWITE_TRY(node.input(2).expect_rank(rank, "the input"));
  TWITE_TRY(node.input(0).expect_shape({rank}, "the list of output sizes"));
  return node.input(0).to_list("the list of output sizes");
}

class TransposeConv : public TransposedConvolution {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteTransposeConvParams>();
    TWITE_ASSIGN(const Shape shape, requested_shape(node, 4));
    return prepare_planar(node, {.input = 2, .bias = 3, .activation = params.activation}, params,
                          shape);
  }
};

class Conv3dTranspose : public TransposedConvolution {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteConv3DTransposeParams>();
    TWITE_ASSIGN(const Shape shape, requested_shape(node, 5));
    const auto window = [&](int axis, int stride, int dilation) {
      return transposed_window(node.input(2).dim(axis), shape[axis], node.input(1).dim(axis - 1),
                               stride, dilation, params.padding);
    };
    TWITE_ASSIGN(planes_, window(1, params.stride_depth, params.dilation_depth_factor));
    TWITE_ASSIGN(rows_, window(2, params.stride_height, params.dilation_height_factor));
    TWITE_ASSIGN(columns_, window(3, params.stride_width, params.dilation_width_factor));
    return prepare_product(
        node, {.input = 2, .bias = 3, .channel_axis = 3, .activation = params.activation}, shape);
  }
};

class Convolution2dTransposeBias : public TransposedConvolution {
 public:
  Status prepare(const Node& node) override {
    const Tensor input = node.input(0);
    const Tensor filter = node.input(1);
    TWITE_TRY(input.expect_rank(4, "the input"));
    TWITE_TRY(filter.expect_rank(4, "the filter"));
    TWITE_ASSIGN(const TfLitePadding padding, raw_padding(node));
    const TfLiteTransposeConvParams params = {.padding = padding,
                                              .stride_width = raw_option(node, 1),
                                              .stride_height = raw_option(node, 2)};
    if (stored_shape_.rank() == 0) stored_shape_ = node.output().shape().extended(4);
    TWITE_ASSIGN(const int64_t height, output_length(node, 1, params.stride_height, padding));
    TWITE_ASSIGN(const int64_t width, output_length(node, 2, params.stride_width, padding));
    return prepare_planar(node, {}, params, {input.dim(0), height, width, filter.dim(0)});
  }

 private:
  // Several lengths convolve to the input's. XNNPACK takes the one in the file, and MediaPipe's own
  // kernel, which serves after a resize, has a formula.
  Result<int64_t> output_length(const Node& node, int axis, int stride,
                                TfLitePadding padding) const {
    const int64_t length = node.input(0).dim(axis);
    const int taps = node.input(1).dim(axis);
    TWITE_ASSIGN(const Window stored,
                 make_window(static_cast<int>(stored_shape_[axis]), taps, stride, 1, padding));
    if (stored.output == length) return stored.input;
    if (length == 0) return 0;
    const int64_t cropped = padding == kTfLitePaddingSame ? taps - (length - 1) % stride - 1 : 0;
    return stride * (length - 1) + taps - std::max<int64_t>(cropped, 0);
  }

  Shape stored_shape_;
};

constexpr ValueRule kAddsBiasedProducts = {.is_native = takes_product_scales<0, 2, 0>,
                                           .inputs = {0, 1, 2}};

}  // namespace

extern const Operator kTransposeConv = {
    .create = real_valued<kAddsProducts<TfLiteTransposeConvParams, 0, 2, 3>, TransposeConv>,
    .inputs = {3, 4},
    .types = kProductTypes,
    .typed_input = 2,
    .shape_inputs = {0},
    .note = "Weights as for CONV_2D."};
extern const Operator kConv3dTranspose = {
    .create = real_valued<kAddsProducts<TfLiteConv3DTransposeParams, 3, 2, 3>, Conv3dTranspose>,
    .inputs = {3, 4},
    .types = kProductTypes,
    .typed_input = 2,
    .shape_inputs = {0}};
extern const Operator kConvolution2dTransposeBias = {
    .create = real_valued<kAddsBiasedProducts, Convolution2dTransposeBias>,
    .inputs = {2, 3},
    .types = kFloat32,
    .note = "From MediaPipe."};

}  // namespace twite::ops
