#pragma once

#include <array>
#include <memory>

#include "ops/recurrent/layer.h"

namespace twite::ops {

// What the float and integer LSTM have in common: where their tensors are, and the matrices.
//
//   gate   = activation(W input + R output + peephole * cell, normalized if asked, + bias)
//   cell   = forget gate * cell + input gate * cell gate
//   output = projection(output gate * activation(cell))
//
// The output gate peeps at the new cell. Without weights, the input gate is 1 - the forget gate.
class LstmLayer : public Layer {
 protected:
  enum GateIndex { kInputGate, kForgetGate, kCellGate, kOutputGate, kGateCount };

  struct Gate {
    Matrix input;
    Matrix auxiliary;
    Matrix recurrent;  // Unprepared if the weights are only a diagonal.
  };

  int recurrent_at(int gate) const { return wiring_.weights + 4 + gate; }
  int peephole_at(int gate) const {
    return gate == kCellGate ? kNoInput : wiring_.weights + 8 + std::min(gate, 2);
  }
  int bias_at(int gate) const { return wiring_.weights + 11 + gate; }
  int projection_at() const { return wiring_.weights + 15; }
  int projection_bias_at() const { return wiring_.weights + 16; }
  int layer_norm_at(int gate) const { return wiring_.layer_norm + gate; }
  int cell_state_at() const { return wiring_.state + 1; }

  // Sets the sizes, and checks the matrices, the biases and the states.
  Status prepare_matrices(const Node& node, Vectors vectors);

  int64_t cells_ = 0;
  int first_gate_ = kInputGate;  // The gates before it have no weights.
  bool normalizes_ = false;
  std::array<Gate, kGateCount> gates_;
  Matrix projection_;

 private:
  Status prepare_gate(const Node& node, int gate, Vectors vectors);
};

std::unique_ptr<Layer> make_float_lstm();
std::unique_ptr<Layer> make_integer_lstm();

// The kernel of an LSTM node whose kernel_type is BASIC.
std::unique_ptr<Kernel> make_basic_lstm();

// For a `form` of the cell that is defined with that activation alone.
Status expect_tanh(TfLiteFusedActivation activation, const char* form);

}  // namespace twite::ops
