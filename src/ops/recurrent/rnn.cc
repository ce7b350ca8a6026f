#include <algorithm>

#include "ops/recurrent/activation.h"
#include "ops/recurrent/layer.h"

namespace twite::ops {
namespace {

// state = activation(W input + R state + bias), where `Wiring::weights` lists W, R and the bias.
class RnnLayer : public Layer {
 protected:
  Status prepare_parameters(const Node& node) override {
    const Vectors vectors = float_vectors(options_.asymmetric);
    TWITE_ASSIGN(outputs_, input_length(node, wiring_.weights, 2, 0));
    TWITE_TRY(input_.prepare(node, wiring_.weights, outputs_, inputs_, vectors));
    TWITE_TRY(recurrent_.prepare(node, wiring_.weights + 1, outputs_, outputs_, vectors));
    TWITE_TRY(expect_input(node, wiring_.weights + 2, kFloat32, {outputs_}));
    if (auxiliary_inputs_ > 0) {
      TWITE_TRY(auxiliary_.prepare(node, wiring_.auxiliary_weights, outputs_, auxiliary_inputs_,
                                   vectors));
    }
    return expect_state(node, wiring_.state, kTfLiteFloat32, sequence_.items * outputs_);
  }

  void begin(const Node& node) override {
    const int64_t rows = sequence_.rows();
    auto* sums = sums_.reserve<float>(rows * outputs_);
    for (int64_t row = 0; row < rows; ++row) {
      std::copy_n(node.input(wiring_.weights + 2).data<float>(), outputs_, sums + row * outputs_);
    }
    input_.add_products(node, node.input(wiring_.input).data<float>(), rows, sums, outputs_);
    if (auxiliary_) {
      auxiliary_.add_products(node, node.input(wiring_.auxiliary_input).data<float>(), rows, sums,
                              outputs_);
    }
  }

  void step(const Node& node, int64_t item, int64_t row) override {
    float* state = node.input(wiring_.state).data<float>() + item * outputs_;
    float* sums = sums_.data<float>() + row * outputs_;
    recurrent_.add_products(node, state, 1, sums, 0);
    activate(options_.activation, sums, outputs_, state);
  }

 private:
  Matrix input_;
  Matrix auxiliary_;
  Matrix recurrent_;
  Scratch sums_;
};

class RnnKernel : public RecurrentKernel {
  std::unique_ptr<Layer> make_layer(const Node& /*node*/) const override {
    return std::make_unique<RnnLayer>();
  }
};

class Rnn : public RnnKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteRNNParams>();
    TWITE_TRY(node.input(0).expect_rank(2, "the input"));
    return prepare_one_way(node, {params.activation, params.asymmetric_quantize_inputs},
                           {.state = 4});
  }
};

class SequenceRnn : public RnnKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteSequenceRNNParams>();
    return prepare_one_way(
        node, {params.activation, params.asymmetric_quantize_inputs, params.time_major},
        {.state = 4});
  }
};

class BidirectionalRnn : public RnnKernel {
 public:
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteBidirectionalSequenceRNNParams>();
    return prepare_two_way(
        node,
        {params.activation, params.asymmetric_quantize_inputs, params.time_major,
         params.merge_outputs},
        static_cast<bool>(node.input(10)),
        {.weights = 1, .state = 4, .auxiliary_input = 9, .auxiliary_weights = 10},
        {.weights = 5, .state = 8, .auxiliary_input = 9, .auxiliary_weights = 11});
  }
};

constexpr const char* kNote = "Float32 or 8-bit weights.";

}  // namespace

extern const Operator kRnn = {.create = make<Rnn>,
                              .inputs = 5,
                              .types = kFloat32,
                              .behaviour = Behaviour::kStateful,
                              .note = kNote};
extern const Operator kUnidirectionalSequenceRnn = {.create = make<SequenceRnn>,
                                                    .inputs = 5,
                                                    .types = kFloat32,
                                                    .behaviour = Behaviour::kStateful,
                                                    .note = kNote};
extern const Operator kBidirectionalSequenceRnn = {.create = make<BidirectionalRnn>,
                                                   .inputs = {9, 12},
                                                   .outputs = {1, 2},
                                                   .types = kFloat32,
                                                   .behaviour = Behaviour::kStateful,
                                                   .note = kNote};

}  // namespace twite::ops
