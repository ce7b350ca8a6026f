// The LSTM with int8 input, weights and output, and an int16 cell. Its intermediates give the
// scales of the values inside it, and their number tells its two forms apart:
//
//   8x8_16, 5:  each gate's int16 sum (used with layer norm), then the int8 hidden vector.
//   8x8_8, 12:  for each gate its int16 sum, then its two products as int8. The hidden vector has
//   15
//               fractional bits.

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/recurrent/fixed_point.h"
#include "ops/recurrent/lstm_layer.h"

namespace twite::ops {
namespace {

constexpr float kGateScale = 0x1p-12F;
constexpr int kIntermediates16 = 5;
constexpr int kIntermediates8 = 12;

Result<Quantization> intermediate(const Node& node, int position) {
  const Tensor tensor = node.intermediate(position);
  TWITE_REQUIRE(tensor, "intermediate {} is missing", position);
  return quantization_of(tensor, format("intermediate {}", position).c_str());
}

// The levels within `limit` of real zero. A limit of zero stands for none.
template <class T>
Rounding levels_within(float limit, Quantization quantization) {
  using Range = std::numeric_limits<T>;
  const auto steps = static_cast<int32_t>(std::min(limit / quantization.scale, 0x1p17F));
  if (steps <= 0) return {.min = Range::min(), .max = Range::max()};
  return {.min = std::max<int32_t>(quantization.zero_point - steps, Range::min()),
          .max = std::min<int32_t>(quantization.zero_point + steps, Range::max())};
}

// Brings one of a gate's two matrix products to the scale of their sum.
struct Term {
  Multiplier multiplier;
  // In the 8x8_8 form the product is first stored as int8.
  bool is_narrowed = false;
  int32_t zero_point = 0;
  Multiplier widening;

  int64_t operator()(int64_t product) const {
    const int64_t value = multiplier(product);
    return is_narrowed ? widening(saturate<int8_t>(value + zero_point) - zero_point) : value;
  }
};

class IntegerLstm : public LstmLayer {
 protected:
  Status prepare_parameters(const Node& node) override {
    TWITE_TRY(node.input(0).expect_type({kTfLiteInt8}, "the input"));
    TWITE_TRY(expect_tanh(options_.activation, "an integer LSTM"));
    TWITE_TRY(prepare_matrices(node, Vectors::kIntegers));
    const int count = node.raw().intermediates ? node.raw().intermediates->size : 0;
    TWITE_REQUIRE(count == kIntermediates16 || count == kIntermediates8,
                  "an integer LSTM needs 5 or 12 intermediates, but the node has {}", count);
    has_narrow_products_ = count == kIntermediates8;
    TWITE_REQUIRE(!has_narrow_products_ || (normalizes_ && projection_),
                  "an integer LSTM with 12 intermediates needs layer norm and a projection");
    TWITE_ASSIGN(input_, input_quantization(node, 0));
    TWITE_ASSIGN(state_, input_quantization(node, wiring_.state));
    TWITE_TRY(prepare_cell(node));
    for (int gate = first_gate_; gate < kGateCount; ++gate) TWITE_TRY(prepare_scales(node, gate));
    return prepare_output(node);
  }

  void begin(const Node& /*node*/) override {
    centred_input_.resize(inputs_);
    centred_output_.resize(outputs_);
    values_.resize(kGateCount * cells_);
  }

  void step(const Node& node, int64_t item, int64_t row) override {
    int8_t* output = node.input(wiring_.state).data<int8_t>() + item * outputs_;
    int16_t* cell = node.input(cell_state_at()).data<int16_t>() + item * cells_;
    centre(node.input(0).data<int8_t>() + row * inputs_, inputs_, input_.zero_point,
           centred_input_.data());
    centre(output, outputs_, state_.zero_point, centred_output_.data());
    for (int gate = first_gate_; gate < kOutputGate; ++gate) compute_gate(node, gate, cell);
    update_cell(cell);
    compute_gate(node, kOutputGate, cell);
    compute_output(node, cell, output);
  }

  void finish(const Node& node) override {
    if (is_quantized_alike(node.output(), node.input(wiring_.state))) return;
    for (int8_t& level : node.output().values<int8_t>()) {
      level = static_cast<int8_t>(output_(state_.to_real(level)));
    }
  }

 private:
  struct Scales {
    Term input;
    Term recurrent;
    Multiplier peephole;
    Multiplier layer_norm;
    int64_t least_variance = 1;
  };

  Status prepare_cell(const Node& node) {
    TWITE_ASSIGN(const float scale, symmetric_scale(node, cell_state_at()));
    const float exponent = std::log2(scale);
    cell_bits_ = 15 + static_cast<int>(std::round(exponent));
    TWITE_REQUIRE(
        std::abs(exponent - std::round(exponent)) < 1e-3F && cell_bits_ >= 0 && cell_bits_ <= 6,
        "the cell state has scale {}, but needs a power of two from 2^-15 to 2^-9", scale);
    cell_limits_ = levels_within<int16_t>(options_.cell_clip, {scale});
    return {};
  }

  Result<Term> make_term(const Node& node, int position, float product_scale,
                         float sum_scale) const {
    if (!has_narrow_products_) return Term{Multiplier(product_scale / sum_scale)};
    TWITE_ASSIGN(const Quantization stored, intermediate(node, position));
    return Term{Multiplier(product_scale / stored.scale), true, stored.zero_point,
                Multiplier(stored.scale / sum_scale)};
  }

  Status prepare_scales(const Node& node, int gate) {
    Scales& scales = scales_[gate];
    const int sum_at = has_narrow_products_ ? 3 * gate : gate;
    Quantization sum = {kGateScale};
    if (normalizes_) {
      TWITE_ASSIGN(sum, intermediate(node, sum_at));
      TWITE_ASSIGN(const float weights, symmetric_scale(node, layer_norm_at(gate)));
      TWITE_TRY(expect_bias_scale(node, bias_at(gate), weights * 0x1p-10F));
      scales.layer_norm = Multiplier(double{weights} / kGateScale);
      scales.least_variance = static_cast<int64_t>(std::clamp(10000 * weights, 1.0F, 0x1p30F));
    } else {
      TWITE_TRY(expect_bias_scale(node, bias_at(gate), gates_[gate].input.scale() * input_.scale));
    }
    TWITE_ASSIGN(scales.input,
                 make_term(node, sum_at + 1, gates_[gate].input.scale() * input_.scale, sum.scale));
    TWITE_ASSIGN(
        scales.recurrent,
        make_term(node, sum_at + 2, gates_[gate].recurrent.scale() * state_.scale, sum.scale));
    if (!node.input(peephole_at(gate))) return {};
    TWITE_TRY(expect_input(node, peephole_at(gate), {kTfLiteInt16}, {cells_}));
    TWITE_ASSIGN(const float peephole, symmetric_scale(node, peephole_at(gate)));
    scales.peephole = Multiplier(std::ldexp(peephole, cell_bits_ - 15) / sum.scale);
    return {};
  }

  Status prepare_output(const Node& node) {
    hidden_ = {0x1p-15F};
    if (!projection_) {
      hidden_ = state_;
    } else if (!has_narrow_products_) {
      TWITE_ASSIGN(hidden_, intermediate(node, kGateCount));
    }
    into_hidden_ = Multiplier(0x1p-30F / hidden_.scale);
    TWITE_TRY(node.output().expect_type({kTfLiteInt8}, "the output"));
    TWITE_ASSIGN(output_, rounding_into(node.output()));
    if (!projection_) return {};
    TWITE_TRY(expect_bias_scale(node, projection_bias_at(), projection_.scale() * hidden_.scale));
    into_output_ = Multiplier(projection_.scale() * hidden_.scale / state_.scale);
    output_limits_ = levels_within<int8_t>(options_.projection_clip, state_);
    return {};
  }

  int16_t* values_of(int gate) { return values_.data() + gate * cells_; }

  void compute_gate(const Node& node, int gate, const int16_t* cell) {
    const Scales& scales = scales_[gate];
    const auto* bias = node.input(bias_at(gate)).data<int32_t>();
    const int32_t* from_input = gates_[gate].input.product(node, centred_input_.data());
    const int32_t* from_output = gates_[gate].recurrent.product(node, centred_output_.data());
    int16_t* values = values_of(gate);
    for (int64_t i = 0; i < cells_; ++i) {
      const int64_t first = scales.input(int64_t{from_input[i]} + (normalizes_ ? 0 : bias[i]));
      values[i] = saturate<int16_t>(saturate<int16_t>(first) + scales.recurrent(from_output[i]));
    }
    if (const Tensor peephole = node.input(peephole_at(gate))) {
      for (int64_t i = 0; i < cells_; ++i) {
        values[i] =
            saturate<int16_t>(values[i] + scales.peephole(peephole.data<int16_t>()[i] * cell[i]));
      }
    }
    if (normalizes_)
      normalize(scales, node.input(layer_norm_at(gate)).data<int16_t>(), bias, values);
    if (gate == kCellGate) {
      fixed_tanh(kGateBits, values, cells_, values);
    } else {
      fixed_logistic(values, cells_, values);
    }
  }

  // The mean, the normalized values and the bias all have 10 fractional bits.
  void normalize(const Scales& scales, const int16_t* weights, const int32_t* bias,
                 int16_t* values) const {
    constexpr int kBits = 10;
    constexpr int64_t kUnit = 1 << kBits;
    int64_t sum = 0;
    int64_t squares = 0;
    for (int64_t i = 0; i < cells_; ++i) {
      sum += values[i];
      squares += values[i] * values[i];
    }
    const int64_t mean = sum * kUnit / cells_;
    const int64_t variance = (squares * (kUnit * kUnit / cells_) - mean * mean) / (kUnit * kUnit);
    const Multiplier standardize(
        1 / std::sqrt(static_cast<double>(variance > 0 ? variance : scales.least_variance)));
    for (int64_t i = 0; i < cells_; ++i) {
      const int64_t weighted = standardize(values[i] * kUnit - mean) * weights[i] + bias[i];
      values[i] = saturate<int16_t>(scales.layer_norm(shift_rounding(weighted, kBits)));
    }
  }

  void update_cell(int16_t* cell) {
    const int16_t* input = values_of(kInputGate);
    const int16_t* forget = values_of(kForgetGate);
    const int16_t* fresh = values_of(kCellGate);
    for (int64_t i = 0; i < cells_; ++i) {
      const int32_t admit = first_gate_ == kInputGate ? input[i] : INT16_MAX - forget[i];
      const int32_t sum = shift_rounding(forget[i] * cell[i], 15) +
                          shift_rounding(admit * fresh[i], 15 + cell_bits_);
      cell[i] = static_cast<int16_t>(std::clamp(sum, cell_limits_.min, cell_limits_.max));
    }
  }

  void compute_output(const Node& node, const int16_t* cell, int8_t* output) {
    const int16_t* gate = values_of(kOutputGate);
    int16_t* hidden = values_of(kCellGate);
    fixed_tanh(cell_bits_, cell, cells_, hidden);
    const int64_t zero_point = hidden_.zero_point;
    for (int64_t i = 0; i < cells_; ++i) {
      const int64_t value = into_hidden_(gate[i] * hidden[i]);
      if (!projection_) {
        output[i] = saturate<int8_t>(value + zero_point);
      } else {
        hidden[i] = saturate<int16_t>(
            has_narrow_products_ ? value : saturate<int8_t>(value + zero_point) - zero_point);
      }
    }
    if (!projection_) return;
    const Tensor bias = node.input(projection_bias_at());
    const int32_t* products = projection_.product(node, hidden);
    for (int64_t i = 0; i < outputs_; ++i) {
      const int64_t value = into_output_(products[i] + (bias ? bias.index_at(i) : 0));
      output[i] = static_cast<int8_t>(
          std::clamp<int64_t>(value + state_.zero_point, output_limits_.min, output_limits_.max));
    }
  }

  bool has_narrow_products_ = false;
  int cell_bits_ = 0;  // Before the binary point.
  Quantization input_;
  Quantization state_;
  Quantization hidden_;
  std::array<Scales, kGateCount> scales_;
  Multiplier into_hidden_;
  Multiplier into_output_;
  Rounding cell_limits_;
  Rounding output_limits_;
  Rounding output_;
  std::vector<int16_t> centred_input_;
  std::vector<int16_t> centred_output_;
  std::vector<int16_t> values_;  // [gates, cells]
};

}  // namespace

std::unique_ptr<Layer> make_integer_lstm() { return std::make_unique<IntegerLstm>(); }

}  // namespace twite::ops
