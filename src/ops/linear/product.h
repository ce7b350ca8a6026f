#pragma once

#include <cstdint>
#include <vector>

#include "ops/linear/matrix.h"
#include "ops/linear/operand.h"
#include "ops/node.h"

namespace twite::ops {

inline constexpr TypeSet kProductTypes = kFloat32 | kQuantized | TypeSet{kTfLiteFloat16};

// The weights of kTwiteFullyConnectedWeightsFormatCenteredInt2 lie halfway between the integers.
inline constexpr float kCenteredLevelOffset = 0.5F;

enum class Arithmetic : uint8_t {
  kFloat,      // In float32, also for float16 tensors and for weights that are dequantized.
  kHybrid,     // A float input, quantized on the fly, times integer weights; a float output.
  kInteger8,   // 8-bit factors in 32-bit sums.
  kInteger16,  // A 16-bit input in 64-bit sums.
};

// The arithmetic of convolutions and matrix products: output = activation(sum + bias) for each
// channel at each position. The operator adds up the factors in its own pattern, and this does the
// rest.
class Product {
 public:
  static constexpr int kNoBias = 1 << 30;

  struct Layout {
    // Positions among the node's inputs.
    int input = 0;
    int weights = 1;
    int bias = 2;
    // The axis of the stored weights that runs along the output channels.
    int channel_axis = 0;
    // The number of input values that hybrid arithmetic quantizes together: a row.
    int64_t row_size = 0;
    TfLiteFusedActivation activation = kTfLiteActNone;
    AxisSwap input_swap;
    AxisSwap weights_swap;
    bool flips_top_bit = false;  // Of each uint8 weight.
    float level_offset = 0;      // What to add to each stored weight. It needs a float input.
  };

  // Checks types, quantization and bias, and gives the output its type and `output_shape`, whose
  // last axis is the channels. The weights' rank must have been checked.
  Status prepare(const Node& node, const Layout& layout, const Shape& output_shape);

  Arithmetic arithmetic() const { return arithmetic_; }

  // Calls `add_up(input, weights)` with pointers to the factors, of one of the types of matrix.h.
  template <class Function>
  void run(const Node& node, Function add_up) {
    begin(node);
    const Tensor input = node.input(layout_.input);
    const Tensor weights = node.input(layout_.weights);
    if (arithmetic_ == Arithmetic::kFloat) {
      add_up(input_.load<float>(node, input), weights_.load<float>(node, weights));
    } else if (arithmetic_ == Arithmetic::kInteger16) {
      add_up(input_.load<int32_t>(node, input), weights_.load<int32_t>(node, weights));
    } else {
      add_up(load_narrow(node, input), weights_.load<int16_t>(node, weights));
    }
  }

  // During `run`: turns the sums of all channels at output `position` into results. They came from
  // input row `row`. Float sums are overwritten.
  void store(float* sums, int64_t position, int64_t row) const;
  void store(const uint32_t* sums, int64_t position, int64_t row);
  void store(const uint64_t* sums, int64_t position, int64_t row) const;

  // During `run`: multiplies `count` input rows, from row `first`, by a matrix of weights with one
  // row for each channel, and stores the results from output `position` on.
  template <class Factor>
  void multiply_rows(const Factor* input, int64_t first, int64_t count, const Factor* weights,
                     int64_t position);

 private:
  Status prepare_float(const Node& node);
  Status prepare_integer(const Node& node);
  void begin(const Node& node);
  const int16_t* load_narrow(const Node& node, Tensor input);
  template <class Sum>
  void store_integers(const Sum* sums, int64_t position) const;

  Layout layout_;
  Arithmetic arithmetic_ = Arithmetic::kFloat;
  int64_t channels_ = 0;
  Operand input_;
  Operand weights_;
  Operand bias_;
  Clamp clamp_;
  Rounding rounding_;
  std::vector<float> multipliers_;

  // Valid during `run`.
  Tensor output_;
  const float* real_bias_ = nullptr;
  std::vector<int64_t> integer_bias_;
  std::vector<float> row_scales_;
  Scratch quantized_input_;
  Scratch zeros_;
  Scratch scaled_;
  Scratch sums_;
};

}  // namespace twite::ops
