// CONV_2D, CONV_3D and DEPTHWISE_CONV_2D.

#include <algorithm>

#include "ops/linear/kernels.h"
#include "ops/linear/product_scales.h"

namespace twite::ops {
namespace {

// Multiplies the filters, [channels, planes, rows, columns, depth], by a few patches of the input
// at a time.
class DenseConvolution : public ConvolutionKernel {
 public:
  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    const Tensor output = node.output();
    input_channels_ = input.dim(input.rank() - 1);
    channels_ = output.dim(output.rank() - 1);
    product_.run(node, [&](const auto* values, const auto* filters) {
      for (int item = 0; item < input.dim(0); ++item) {
        convolve(values + item * (input.size() / input.dim(0)), filters, item);
      }
    });
    return {};
  }

 private:
  template <class Factor>
  void convolve(const Factor* input, const Factor* filters, int item) {
    const int64_t positions = int64_t{planes_.output} * rows_.output * columns_.output;
    const int64_t group_depth = input_channels_ / groups_;
    const int64_t group_channels = channels_ / groups_;
    const int64_t patch_size = group_depth * planes_.taps * rows_.taps * columns_.taps;
    auto* patches = patches_.reserve<Factor>(kRowsAtOnce * patch_size);
    auto* sums = sums_.reserve<SumOf<Factor>>(kRowsAtOnce * channels_);
    for (int64_t first = 0; first < positions; first += kRowsAtOnce) {
      const int64_t count = std::min<int64_t>(positions - first, kRowsAtOnce);
      std::fill_n(patches, count * patch_size, Factor{0});
      for (int64_t group = 0; group < groups_; ++group) {
        for (int64_t i = 0; i < count; ++i) {
          for_each_tap(first + i, [&](int64_t tap, int64_t pixel) {
            std::copy_n(input + pixel * input_channels_ + group * group_depth, group_depth,
                        patches + i * patch_size + tap * group_depth);
          });
        }
        const int64_t channel = group * group_channels;
        multiply<Factor>({patches, count}, {filters + channel * patch_size, group_channels},
                         patch_size, sums + channel, channels_);
      }
      for (int64_t i = 0; i < count; ++i) {
        product_.store(sums + i * channels_, item * positions + first + i, item);
      }
    }
  }

  int64_t input_channels_ = 0;
  int64_t channels_ = 0;
  Scratch patches_;
};

// What CONV_2D and DEPTHWISE_CONV_2D check alike. Both have filters [.., rows, columns, ..].
template <class Base, class Params>
class Planar : public Base {
 protected:
  Status prepare_planar(const Node& node, int channel_axis) {
    const auto& params = node.params<Params>();
    const Tensor input = node.input(0);
    const Tensor filter = node.input(1);
    TWITE_ASSIGN(this->rows_, make_window(input.dim(1), filter.dim(1), params.stride_height,
                                          params.dilation_height_factor, params.padding));
    TWITE_ASSIGN(this->columns_, make_window(input.dim(2), filter.dim(2), params.stride_width,
                                             params.dilation_width_factor, params.padding));
    const int channels = filter.dim(channel_axis);
    TWITE_REQUIRE(channels % this->groups_ == 0,
                  "{} output channels cannot be divided among {} groups of input channels",
                  channels, this->groups_);
    return this->product_.prepare(
        node,
        {.channel_axis = channel_axis,
         .row_size = input.shape().size(1, 4),
         .activation = params.activation},
        {input.dim(0), this->rows_.output, this->columns_.output, channels});
  }
};

Status expect_ranks(const Node& node, int rank) {
  TWITE_TRY(node.input(0).expect_rank(rank, "the input"));
  TWITE_REQUIRE(node.input(0).dim(rank - 1) > 0, "the input has no channels");
  return node.input(1).expect_rank(rank, "the filter");
}

class Conv2d : public Planar<DenseConvolution, TfLiteConvParams> {
 public:
  Status prepare(const Node& node) override {
    TWITE_TRY(expect_ranks(node, 4));
    const int input_channels = node.input(0).dim(3);
    const int group_depth = node.input(1).dim(3);
    TWITE_REQUIRE(group_depth > 0 && input_channels % group_depth == 0,
                  "the input has {} channels, which is no multiple of the filter's {}",
                  input_channels, group_depth);
    groups_ = input_channels / group_depth;
    return prepare_planar(node, 0);
  }
};

// The filter is [planes, rows, columns, input channels, output channels].
class Conv3d : public DenseConvolution {
 public:
  Status prepare(const Node& node) override {
    TWITE_TRY(expect_ranks(node, 5));
    const auto& params = node.params<TfLiteConv3DParams>();
    const Tensor input = node.input(0);
    const Tensor filter = node.input(1);
    TWITE_REQUIRE(input.dim(4) == filter.dim(3), "the input has {} channels, but the filter {}",
                  input.dim(4), filter.dim(3));
    TWITE_ASSIGN(planes_, make_window(input.dim(1), filter.dim(0), params.stride_depth,
                                      params.dilation_depth_factor, params.padding));
    TWITE_ASSIGN(rows_, make_window(input.dim(2), filter.dim(1), params.stride_height,
                                    params.dilation_height_factor, params.padding));
    TWITE_ASSIGN(columns_, make_window(input.dim(3), filter.dim(2), params.stride_width,
                                       params.dilation_width_factor, params.padding));
    return product_.prepare(
        node,
        {.channel_axis = 4,
         .row_size = input.shape().size(1, 5),
         .activation = params.activation,
         .weights_swap = {filter.shape().size(0, 4), filter.dim(4)}},
        {input.dim(0), planes_.output, rows_.output, columns_.output, filter.dim(4)});
  }
};

// The shapes decide the depth multiplier: the option is wrong in some old files.
class DepthwiseConv2d : public Planar<ConvolutionKernel, TfLiteDepthwiseConvParams> {
 public:
  Status prepare(const Node& node) override {
    TWITE_TRY(expect_ranks(node, 4));
    const Tensor filter = node.input(1);
    TWITE_REQUIRE(filter.dim(0) == 1, "the filter's shape must start with 1, but is {}",
                  filter.shape());
    groups_ = node.input(0).dim(3);
    channels_ = filter.dim(3);
    return prepare_planar(node, 3);
  }

  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    product_.run(node, [&]<class Factor>(const Factor* values, const Factor* filter) {
      auto* sums = sums_.reserve<SumOf<Factor>>(channels_);
      const int64_t positions = int64_t{rows_.output} * columns_.output;
      for (int item = 0; item < input.dim(0); ++item) {
        const Factor* image = values + item * (input.size() / input.dim(0));
        for (int64_t position = 0; position < positions; ++position) {
          std::fill_n(sums, channels_, 0);
          for_each_tap(position, [&](int64_t tap, int64_t pixel) {
            multiply_add(spread(image + pixel * groups_), filter + tap * channels_, channels_,
                         sums);
          });
          product_.store(sums, item * positions + position, item);
        }
      }
    });
    return {};
  }

 private:
  // The input value for each output channel.
  template <class Factor>
  const Factor* spread(const Factor* pixel) {
    if (channels_ == groups_) return pixel;
    const int64_t multiplier = channels_ / groups_;
    auto* values = spread_.reserve<Factor>(channels_);
    for (int c = 0; c < groups_; ++c) std::fill_n(values + c * multiplier, multiplier, pixel[c]);
    return values;
  }

  int64_t channels_ = 0;
  Scratch spread_;
};

}  // namespace

extern const Operator kConv2d = {
    .create = real_valued<kAddsProducts<TfLiteConvParams, 0>, Conv2d>,
    .inputs = {2, 3},
    .types = kProductTypes,
    .note =
        "Groups. Weights of 8, 4 or 2 bits, per tensor, channel or block, also with float input."};
extern const Operator kDepthwiseConv2d = {
    .create = real_valued<kAddsProducts<TfLiteDepthwiseConvParams, 3>, DepthwiseConv2d>,
    .inputs = {2, 3},
    .types = kProductTypes,
    .note = "Weights as for CONV_2D."};
extern const Operator kConv3d = {
    .create = real_valued<kAddsProducts<TfLiteConv3DParams, 4>, Conv3d>,
    .inputs = {2, 3},
    .types = kProductTypes};

}  // namespace twite::ops
