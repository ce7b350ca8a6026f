// The LSTM of TensorFlow 1's BasicLSTMCell: one matrix over the input joined to the last output.

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/recurrent/activation.h"
#include "ops/recurrent/fixed_point.h"
#include "ops/recurrent/lstm_layer.h"

namespace twite::ops {
namespace {

// The uint8 form has fixed scales: vectors span -1 to 1, and the cell has 4 integer bits.
constexpr int32_t kZeroPoint = 128;
constexpr int kCellBits = 4;

class BasicLstm : public Kernel {
 public:
  Status prepare(const Node& node) override {
    TWITE_REQUIRE(node.input_count() == 5 && node.output_count() == 4,
                  "the basic kernel needs 5 inputs and 4 outputs, but the node has {} and {}",
                  node.input_count(), node.output_count());
    TWITE_TRY(expect_tanh(node.params<TfLiteLSTMParams>().activation, "the basic kernel"));
    const TfLiteType type = node.input(kInput).type();
    TWITE_TRY(node.input(kInput).expect_type({kTfLiteFloat32, kTfLiteUInt8}, "the input"));
    const bool is_float = type == kTfLiteFloat32;
    const TfLiteType cell_type = is_float ? type : kTfLiteInt16;
    TWITE_ASSIGN(inputs_, input_length(node, kInput, 2, 1));
    TWITE_ASSIGN(cells_, input_length(node, kLastOutput, 2, 1));
    const int64_t items = node.input(kInput).dim(0);
    TWITE_TRY(expect_input(node, kLastOutput, {type}, {items, cells_}));
    TWITE_TRY(expect_input(node, kLastCell, {cell_type}, {items, cells_}));
    TWITE_TRY(expect_input(node, kBias, {is_float ? type : kTfLiteInt32}, {4 * cells_}));
    TWITE_TRY(weights_.prepare(node, kWeights, 4 * cells_, inputs_ + cells_,
                               is_float ? Vectors::kAsymmetric : Vectors::kIntegers));
    if (!is_float) TWITE_TRY(prepare_scales(node));
    // These two carry the state, whether or not the file marks them as variables.
    for (const int position : {kLastOutput, kLastCell}) {
      TfLiteAllocationType& allocation = node.input(position).raw().allocation_type;
      if (allocation == kTfLiteArenaRw) allocation = kTfLiteArenaRwPersistent;
    }
    TWITE_TRY(node.set_output(kOutput, type, {items, cells_}));
    TWITE_TRY(node.set_output(kCell, cell_type, {items, cells_}));
    TWITE_TRY(node.set_output(kJoined, type, {items, inputs_ + cells_}));
    return node.set_output(kSums, cell_type, {items, 4 * cells_});
  }

  Status eval(const Node& node) override {
    for (int64_t item = 0; item < node.input(kInput).dim(0); ++item) {
      if (node.input(kInput).type() == kTfLiteFloat32) {
        step_float(node, item);
      } else {
        step_integer(node, item);
      }
    }
    remember(node.output(kOutput), node.input(kLastOutput));
    remember(node.output(kCell), node.input(kLastCell));
    return {};
  }

 private:
  enum Input { kInput, kLastOutput, kWeights, kBias, kLastCell };
  enum Output { kOutput, kCell, kJoined, kSums };

  // The rows of the matrix, in blocks of `cells_`.
  template <class T>
  struct Gates {
    Gates(T* values, int64_t cells)
        : input(values),
          fresh(values + cells),
          forget(values + 2 * cells),
          output(values + 3 * cells) {}
    T* input;
    T* fresh;
    T* forget;
    T* output;
  };

  Status prepare_scales(const Node& node) {
    TWITE_ASSIGN(const Quantization bias, input_quantization(node, kBias));
    TWITE_ASSIGN(const Quantization cell, quantization_of(node.output(kCell), "the cell state"));
    TWITE_REQUIRE(std::abs(cell.scale * (1 << (15 - kCellBits)) - 1) < 1e-3F,
                  "the cell state has scale {}, but needs 2^-11", cell.scale);
    constexpr Quantization kVector = {1.0F / kZeroPoint, kZeroPoint};
    TWITE_TRY(expect_quantization(node.input(kInput), kVector, "the input"));
    TWITE_TRY(expect_quantization(node.input(kLastOutput), kVector, "the last output"));
    TWITE_TRY(expect_quantization(node.output(kOutput), kVector, "the output"));
    TWITE_TRY(expect_quantization(node.input(kLastCell), {cell.scale}, "the last cell state"));
    TWITE_TRY(expect_quantization(node.output(kCell), {cell.scale}, "the cell state"));
    TWITE_TRY(expect_bias_scale(node, kBias, kVector.scale * weights_.scale()));
    into_gate_ = Multiplier(double{bias.scale} * (1 << (15 - kGateBits)));
    return {};
  }

  static void remember(Tensor result, Tensor state) {
    if (state.is_constant()) return;
    std::copy_n(result.bytes(), result.size() * type_bytes(result.type()), state.bytes());
  }

  template <class T>
  const T* join(const Node& node, int64_t item) const {
    T* joined = node.output(kJoined).data<T>() + item * (inputs_ + cells_);
    std::copy_n(node.input(kInput).data<T>() + item * inputs_, inputs_, joined);
    std::copy_n(node.input(kLastOutput).data<T>() + item * cells_, cells_, joined + inputs_);
    return joined;
  }

  void step_float(const Node& node, int64_t item) {
    float* sums = node.output(kSums).data<float>() + item * 4 * cells_;
    std::copy_n(node.input(kBias).data<float>(), 4 * cells_, sums);
    weights_.add_products(node, join<float>(node, item), 1, sums, 0);
    const Gates<float> gates(gates_.reserve<float>(4 * cells_), cells_);
    activate(kTfLiteActSigmoid, sums, 4 * cells_, gates.input);
    activate(kTfLiteActTanh, sums + cells_, cells_, gates.fresh);

    const float* last = node.input(kLastCell).data<float>() + item * cells_;
    float* cell = node.output(kCell).data<float>() + item * cells_;
    float* output = node.output(kOutput).data<float>() + item * cells_;
    for (int64_t i = 0; i < cells_; ++i) {
      cell[i] = gates.input[i] * gates.fresh[i] + gates.forget[i] * last[i];
    }
    activate(kTfLiteActTanh, cell, cells_, output);
    for (int64_t i = 0; i < cells_; ++i) output[i] *= gates.output[i];
  }

  void step_integer(const Node& node, int64_t item) {
    centred_.resize(inputs_ + cells_);
    centre(join<uint8_t>(node, item), inputs_ + cells_, kZeroPoint, centred_.data());
    const int32_t* products = weights_.product(node, centred_.data());
    int16_t* sums = node.output(kSums).data<int16_t>() + item * 4 * cells_;
    for (int64_t i = 0; i < 4 * cells_; ++i) {
      sums[i] = saturate<int16_t>(into_gate_(products[i] + node.input(kBias).index_at(i)));
    }
    const Gates<int16_t> gates(gates_.reserve<int16_t>(4 * cells_), cells_);
    fixed_logistic(sums, 4 * cells_, gates.input);
    fixed_tanh(kGateBits, sums + cells_, cells_, gates.fresh);

    const int16_t* last = node.input(kLastCell).data<int16_t>() + item * cells_;
    int16_t* cell = node.output(kCell).data<int16_t>() + item * cells_;
    int16_t* squashed = gates.fresh;
    for (int64_t i = 0; i < cells_; ++i) {
      const int32_t admitted = fixed_product(gates.input[i], gates.fresh[i]);
      cell[i] = saturate<int16_t>(shift_rounding(admitted, kCellBits) +
                                  fixed_product(gates.forget[i], last[i]));
      squashed[i] = saturate<int16_t>(cell[i] * (1 << (kCellBits - kGateBits)));
    }
    fixed_tanh(kGateBits, squashed, cells_, squashed);
    uint8_t* output = node.output(kOutput).data<uint8_t>() + item * cells_;
    for (int64_t i = 0; i < cells_; ++i) {
      const int32_t value = fixed_product(gates.output[i], squashed[i]);
      output[i] = saturate<uint8_t>(shift_rounding(value, 8) + kZeroPoint);
    }
  }

  int64_t inputs_ = 0;
  int64_t cells_ = 0;
  Matrix weights_;
  Multiplier into_gate_;
  Scratch gates_;
  std::vector<int16_t> centred_;
};

}  // namespace

std::unique_ptr<Kernel> make_basic_lstm() { return std::make_unique<BasicLstm>(); }

}  // namespace twite::ops
