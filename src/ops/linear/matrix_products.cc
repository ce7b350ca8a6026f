// FULLY_CONNECTED and BATCH_MATMUL.

#include <algorithm>

#include "ops/linear/kernels.h"
#include "ops/linear/product_scales.h"

namespace twite::ops {
namespace {

// The weights are [units, depth], and the input is any number of rows of that depth.
class FullyConnected : public ProductKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteFullyConnectedParams>();
    const Tensor weights = node.input(1);
    TWITE_TRY(weights.expect_rank(2, "the weight tensor"));
    TWITE_ASSIGN(const Shape shape,
                 output_shape(node.input(0).shape(), weights.shape(), params.keep_num_dims));
    rows_ = shape.size(0, shape.rank() - 1);
    Product::Layout layout = {.row_size = weights.dim(1), .activation = params.activation};
    if (params.weights_format == kTwiteFullyConnectedWeightsFormatCenteredInt2) {
      TWITE_REQUIRE(
          weights.type() == kTfLiteInt2 && kNarrowFloatTypes.contains(node.input(0).type()),
          "its quant_spec needs int2 weights between a float input and a float output");
      layout.level_offset = kCenteredLevelOffset;
    } else if (params.weights_format != kTfLiteFullyConnectedWeightsFormatDefault) {
      TWITE_TRY(unshuffle(weights, layout));
    }
    return product_.prepare(node, layout, shape);
  }

  Status eval(const Node& node) override {
    // A workspace that is not empty keeps the node from being skipped.
    if (node.output().size() == 0) return {};
    product_.run(node, [&](const auto* input, const auto* weights) {
      product_.multiply_rows(input, 0, rows_, weights, 0);
    });
    return {};
  }

 private:
  static Result<Shape> output_shape(Shape input, const Shape& weights, bool keeps_rank) {
    const int64_t depth = weights[1];
    if (keeps_rank || depth == 0) {
      TWITE_REQUIRE(input.rank() > 0 && input.back() == depth,
                    "the input has shape {}, but the weights need rows of {}", input, depth);
      input.back() = weights[0];
      return keeps_rank ? input : Shape{input.size(0, input.rank() - 1), weights[0]};
    }
    TWITE_REQUIRE(input.size() % depth == 0,
                  "the input has shape {}, but the weights need rows of {}", input, depth);
    return Shape{input.size() / depth, weights[0]};
  }

  // Shuffled weights are stored in blocks of 4 rows and 16 columns, with the top bit flipped. The
  // node's second output is a workspace, which is not needed here.
  static Status unshuffle(Tensor weights, Product::Layout& layout) {
    TWITE_TRY(weights.expect_type({kTfLiteUInt8}, "a shuffled weight tensor"));
    TWITE_REQUIRE(weights.dim(0) % 4 == 0 && weights.dim(1) % 16 == 0,
                  "shuffled weights of shape {} are no whole blocks of 4x16", weights.shape());
    layout.weights_swap = {weights.dim(1) / 16, 4, 16};
    layout.flips_top_bit = true;
    return {};
  }

  int64_t rows_ = 0;
};

class BatchMatmul : public ProductKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteBatchMatMulParams>();
    const Shape left = node.input(0).shape();
    const Shape right = node.input(1).shape();
    TWITE_REQUIRE(left.rank() >= 2 && right.rank() >= 2,
                  "the inputs need at least two axes each, but have shapes {} and {}", left, right);
    const int row_axis = left.rank() - (params.adj_x ? 1 : 2);
    const int column_axis = right.rank() - (params.adj_y ? 2 : 1);
    rows_ = left[row_axis];
    const int64_t columns = right[column_axis];
    const int64_t depth = left[left.rank() - (params.adj_x ? 2 : 1)];
    TWITE_REQUIRE(depth == right[right.rank() - (params.adj_y ? 1 : 2)],
                  "matrices of shapes {} and {} cannot be multiplied", left, right);
    right_size_ = columns * depth;

    const Shape left_batch = left.slice(0, left.rank() - 2);
    const Shape right_batch = right.slice(0, right.rank() - 2);
    TWITE_ASSIGN(batch_, broadcast(left_batch, right_batch));
    left_strides_ = broadcast_strides(left_batch, batch_);
    right_strides_ = broadcast_strides(right_batch, batch_);
    Shape shape = batch_;
    shape.append({rows_, columns});
    return product_.prepare(node,
                            {.bias = Product::kNoBias,
                             .channel_axis = column_axis,
                             .row_size = depth,
                             .input_swap = params.adj_x ? AxisSwap{depth, rows_} : AxisSwap{},
                             .weights_swap = params.adj_y ? AxisSwap{} : AxisSwap{depth, columns}},
                            shape);
  }

  Status eval(const Node& node) override {
    product_.run(node, [&](const auto* left, const auto* right) {
      Shape index = Shape::filled(batch_.rank(), 0);
      int64_t position = 0;
      do {
        product_.multiply_rows(left, offset_of(index, left_strides_) * rows_, rows_,
                               right + offset_of(index, right_strides_) * right_size_, position);
        position += rows_;
      } while (advance(index, batch_));
    });
    return {};
  }

 private:
  int64_t rows_ = 0;
  int64_t right_size_ = 0;
  Shape batch_;
  Shape left_strides_;
  Shape right_strides_;
};

bool takes_matrix_scales(const Node& node, const ValueRule& /*rule*/) {
  const Tensor right = node.input(1);
  const int column_axis = right.rank() - (node.params<TfLiteBatchMatMulParams>().adj_y ? 2 : 1);
  return holds_raw_sums(node.input(0), right, node.output()) ||
         is_native_product(node.input(0), right, column_axis, Tensor(), node.output());
}

constexpr ValueRule kMultipliesMatrices = {.is_native = takes_matrix_scales, .inputs = {0, 1}};

}  // namespace

extern const Operator kFullyConnected = {
    .create = real_valued<kAddsProducts<TfLiteFullyConnectedParams, 0>, FullyConnected>,
    .inputs = {2, 3},
    .outputs = {1, 2},
    .types = kProductTypes,
    .sparse_inputs = {1},
    .note =
        "Weights as for CONV_2D, and also 16-bit, sparse or shuffled. The `quant_spec` "
        "`cint2_fp32_int4_e8m0_drq`."};
extern const Operator kBatchMatmul = {
    .create = real_valued<kMultipliesMatrices, BatchMatmul>,
    .inputs = 2,
    .types = kProductTypes,
    .note =
        "The right side as the weights of CONV_2D, or int16. An int32 output without a scale "
        "gets the sums of the levels less their zero points."};

}  // namespace twite::ops
