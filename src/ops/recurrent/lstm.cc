// The LSTM operators, and the checks that their layers share.

#include "ops/recurrent/lstm_layer.h"

namespace twite::ops {
namespace {

constexpr Wiring kOneWay = {.state = 18, .layer_norm = 20};

class LstmKernel : public RecurrentKernel {
  std::unique_ptr<Layer> make_layer(const Node& node) const override {
    return node.input(0).type() == kTfLiteFloat32 ? make_float_lstm() : make_integer_lstm();
  }
};

template <class Params>
LayerOptions options_of(const Params& params) {
  return {.activation = params.activation,
          .asymmetric = params.asymmetric_quantize_inputs,
          .cell_clip = params.cell_clip,
          .projection_clip = params.proj_clip};
}

class Lstm : public LstmKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteLSTMParams>();
    if (params.kernel_type == kTfLiteLSTMBasicKernel) {
      basic_ = make_basic_lstm();
      return basic_->prepare(node);
    }
    TWITE_REQUIRE(node.output_count() == 1, "expected 1 output, but the node has {}",
                  node.output_count());
    LayerOptions options = options_of(params);
    options.time_major = true;
    return prepare_one_way(node, options, kOneWay);
  }

  Status eval(const Node& node) override {
    return basic_ ? basic_->eval(node) : LstmKernel::eval(node);
  }

 private:
  std::unique_ptr<Kernel> basic_;
};

class SequenceLstm : public LstmKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteUnidirectionalSequenceLSTMParams>();
    LayerOptions options = options_of(params);
    options.time_major = params.time_major;
    return prepare_one_way(node, options, kOneWay);
  }
};

class BidirectionalLstm : public LstmKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteBidirectionalSequenceLSTMParams>();
    LayerOptions options = options_of(params);
    options.time_major = params.time_major;
    options.merge_outputs = params.merge_outputs;
    return prepare_two_way(
        node, options, static_cast<bool>(node.input(41)),
        {.weights = 1, .state = 35, .auxiliary_input = 39, .auxiliary_weights = 40},
        {.weights = 18, .state = 37, .auxiliary_input = 39, .auxiliary_weights = 44});
  }
};

}  // namespace

Status expect_tanh(TfLiteFusedActivation activation, const char* form) {
  TWITE_SUPPORT_ONLY(activation == kTfLiteActTanh, "{} has only the activation TANH, and not {}",
                     form, activation_name(activation));
  return {};
}

Status LstmLayer::prepare_matrices(const Node& node, Vectors vectors) {
  TWITE_REQUIRE(options_.cell_clip >= 0 && options_.projection_clip >= 0,
                "the clipping limits {} and {} must not be negative", options_.cell_clip,
                options_.projection_clip);
  const bool is_integer = vectors == Vectors::kIntegers;
  TWITE_ASSIGN(cells_, input_length(node, wiring_.weights + kForgetGate, 2, 0));
  outputs_ = cells_;
  if (node.input(projection_at())) {
    TWITE_ASSIGN(outputs_, input_length(node, projection_at(), 2, 0));
    TWITE_TRY(projection_.prepare(node, projection_at(), outputs_, cells_, vectors));
  }
  if (node.input(projection_bias_at())) {
    TWITE_REQUIRE(projection_, "there is a projection bias, but no projection");
    TWITE_TRY(expect_input(node, projection_bias_at(), {is_integer ? kTfLiteInt32 : kTfLiteFloat32},
                           {outputs_}));
  }
  first_gate_ = node.input(wiring_.weights + kInputGate) ? kInputGate : kForgetGate;
  normalizes_ = static_cast<bool>(node.input(layer_norm_at(kForgetGate)));
  for (int gate = first_gate_; gate < kGateCount; ++gate) {
    TWITE_TRY(prepare_gate(node, gate, vectors));
  }
  TWITE_TRY(expect_state(node, wiring_.state, is_integer ? kTfLiteInt8 : kTfLiteFloat32,
                         sequence_.items * outputs_));
  return expect_state(node, cell_state_at(), is_integer ? kTfLiteInt16 : kTfLiteFloat32,
                      sequence_.items * cells_);
}

Status LstmLayer::prepare_gate(const Node& node, int gate, Vectors vectors) {
  const bool is_integer = vectors == Vectors::kIntegers;
  Gate& matrices = gates_[gate];
  TWITE_TRY(matrices.input.prepare(node, wiring_.weights + gate, cells_, inputs_, vectors));
  if (auxiliary_inputs_ > 0) {
    TWITE_TRY(matrices.auxiliary.prepare(node, wiring_.auxiliary_weights + gate, cells_,
                                         auxiliary_inputs_, vectors));
  }
  const Tensor recurrent = node.input(recurrent_at(gate));
  const bool is_diagonal = !is_integer && recurrent && recurrent.rank() == 1 && outputs_ == cells_;
  if (!is_diagonal) {
    TWITE_TRY(matrices.recurrent.prepare(node, recurrent_at(gate), cells_, outputs_, vectors));
  }
  if (normalizes_) {
    TWITE_TRY(expect_input(node, layer_norm_at(gate), {is_integer ? kTfLiteInt16 : kTfLiteFloat32},
                           {cells_}));
  }
  return expect_input(node, bias_at(gate), {is_integer ? kTfLiteInt32 : kTfLiteFloat32}, {cells_});
}

extern const Operator kLstm = {
    .create = make<Lstm>,
    .inputs = {1, 24},
    .outputs = {1, 4},
    .types = kFloat32 | kQuantized8,
    .sparse_inputs = {1, 2, 3, 4, 5, 6, 7, 8, 16},
    .behaviour = Behaviour::kStateful,
    .note =
        "Coupled gates, peepholes, projection and layer norm; float32, 8-bit or sparse weights. "
        "Int8 in the 8x8_16 and 8x8_8 forms. The basic kernel takes float32 and uint8."};
extern const Operator kUnidirectionalSequenceLstm = {
    .create = make<SequenceLstm>,
    .inputs = {1, 24},
    .types = {kTfLiteFloat32, kTfLiteInt8},
    .behaviour = Behaviour::kStateful,
    .note = "As the full kernel of LSTM. Recurrent weights may be diagonals."};
extern const Operator kBidirectionalSequenceLstm = {
    .create = make<BidirectionalLstm>,
    .inputs = {1, 48},
    .outputs = {1, 2},
    .types = kFloat32,
    .behaviour = Behaviour::kStateful,
    .note = "Coupled gates, peepholes and projection; float32 or 8-bit weights."};

}  // namespace twite::ops
