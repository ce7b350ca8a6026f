#pragma once

// A layer is an RNN or LSTM that runs in one direction. An operator has one or two.

#include <cstdint>
#include <memory>

#include "ops/operator.h"
#include "ops/recurrent/parameters.h"

namespace twite::ops {

// The positions of a layer's tensors among the node's inputs. Each but the inputs starts a run,
// whose length depends on the kind of layer.
struct Wiring {
  int input = 0;
  int weights = 1;
  int state = 0;
  int layer_norm = kNoInput;
  int auxiliary_input = kNoInput;
  int auxiliary_weights = kNoInput;
};

// The options of all recurrent operators.
struct LayerOptions {
  TfLiteFusedActivation activation = kTfLiteActNone;
  bool asymmetric = false;
  bool time_major = false;
  bool merge_outputs = false;
  float cell_clip = 0;
  float projection_clip = 0;
};

// The order in which a layer visits the rows of its input and output.
struct Sequence {
  int64_t items = 0;
  int64_t steps = 0;
  bool time_major = false;
  bool backward = false;

  int64_t rows() const { return items * steps; }
  int64_t row(int64_t item, int64_t step) const {
    const int64_t time = backward ? steps - 1 - step : step;
    return time_major ? time * items + item : item * steps + time;
  }
};

class Layer {
 public:
  virtual ~Layer() = default;

  // The inputs' shapes have been checked, up to their last axes.
  Status prepare(const Node& node, const Wiring& wiring, const LayerOptions& options,
                 const Sequence& sequence);
  int64_t outputs() const { return outputs_; }

  // Writes row i of the result at element `offset + i * stride` of `output`.
  void run(const Node& node, Tensor output, int64_t offset, int64_t stride);

 protected:
  // Checks the weights and the state, and sets `outputs_`.
  virtual Status prepare_parameters(const Node& node) = 0;
  // Does the work that needs no state, for all rows at once.
  virtual void begin(const Node& node) = 0;
  // Advances the state of `item` by input row `row`. The first state tensor holds the result.
  virtual void step(const Node& node, int64_t item, int64_t row) = 0;
  // Comes last, when the output holds a copy of each of those results.
  virtual void finish(const Node& /*node*/) {}

  Wiring wiring_;
  LayerOptions options_;
  Sequence sequence_;
  int64_t inputs_ = 0;
  int64_t auxiliary_inputs_ = 0;
  int64_t outputs_ = 0;
};

// The kernel of every operator that is made of layers. Its input is [items, values], or has an axis
// of time before or after the items.
class RecurrentKernel : public Kernel {
 public:
  Status eval(const Node& node) override;

 protected:
  Status prepare_one_way(const Node& node, const LayerOptions& options, const Wiring& wiring);
  // An auxiliary input that has no weights replaces the backward layer's input.
  Status prepare_two_way(const Node& node, const LayerOptions& options, bool has_auxiliary_weights,
                         Wiring forward, Wiring backward);
  virtual std::unique_ptr<Layer> make_layer(const Node& node) const = 0;

 private:
  Result<std::unique_ptr<Layer>> prepare_layer(const Node& node, const LayerOptions& options,
                                               const Wiring& wiring, bool backward) const;

  std::unique_ptr<Layer> forward_;
  std::unique_ptr<Layer> backward_;
  bool merges_outputs_ = false;
};

}  // namespace twite::ops
