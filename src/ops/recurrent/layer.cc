#include "ops/recurrent/layer.h"

#include <cstring>

namespace twite::ops {
namespace {

Status set_output(const Node& node, int position, int64_t width) {
  Shape shape = node.input(0).shape();
  shape.back() = width;
  return node.set_output(position, node.input(0).type(), shape);
}

Status expect_same_rows(const Node& node, int position) {
  const Tensor other = node.input(position);
  if (!other) return {};
  Shape shape = node.input(0).shape();
  TWITE_ASSIGN(shape.back(), input_length(node, position, shape.rank(), shape.rank() - 1));
  return expect_input(node, position, {node.input(0).type()}, shape);
}

}  // namespace

Status Layer::prepare(const Node& node, const Wiring& wiring, const LayerOptions& options,
                      const Sequence& sequence) {
  wiring_ = wiring;
  options_ = options;
  sequence_ = sequence;
  inputs_ = node.input(wiring.input).shape().back();
  const Tensor auxiliary = node.input(wiring.auxiliary_input);
  auxiliary_inputs_ = auxiliary ? auxiliary.shape().back() : 0;
  return prepare_parameters(node);
}

void Layer::run(const Node& node, Tensor output, int64_t offset, int64_t stride) {
  if (sequence_.rows() == 0) return;
  const size_t width = type_bytes(output.type());
  const std::byte* state = node.input(wiring_.state).bytes();
  begin(node);
  for (int64_t item = 0; item < sequence_.items; ++item, state += outputs_ * width) {
    for (int64_t time = 0; time < sequence_.steps; ++time) {
      const int64_t row = sequence_.row(item, time);
      step(node, item, row);
      std::memcpy(output.bytes() + (offset + row * stride) * width, state, outputs_ * width);
    }
  }
  finish(node);
}

Result<std::unique_ptr<Layer>> RecurrentKernel::prepare_layer(const Node& node,
                                                              const LayerOptions& options,
                                                              const Wiring& wiring,
                                                              bool backward) const {
  const Shape shape = node.input(0).shape();
  TWITE_REQUIRE(shape.rank() == 2 || shape.rank() == 3,
                "the input must have rank 2 or 3, but has shape {}", shape);
  TWITE_TRY(expect_same_rows(node, wiring.input));
  TWITE_TRY(expect_same_rows(node, wiring.auxiliary_input));
  const bool time_major = options.time_major && shape.rank() == 3;
  const Sequence sequence = {.items = shape[time_major ? 1 : 0],
                             .steps = shape.rank() == 2 ? 1 : shape[time_major ? 0 : 1],
                             .time_major = time_major,
                             .backward = backward};
  std::unique_ptr<Layer> layer = make_layer(node);
  TWITE_TRY(layer->prepare(node, wiring, options, sequence));
  return layer;
}

Status RecurrentKernel::prepare_one_way(const Node& node, const LayerOptions& options,
                                        const Wiring& wiring) {
  TWITE_ASSIGN(forward_, prepare_layer(node, options, wiring, false));
  return set_output(node, 0, forward_->outputs());
}

Status RecurrentKernel::prepare_two_way(const Node& node, const LayerOptions& options,
                                        bool has_auxiliary_weights, Wiring forward,
                                        Wiring backward) {
  merges_outputs_ = options.merge_outputs;
  TWITE_REQUIRE(node.output_count() == (merges_outputs_ ? 1 : 2),
                "the node has {} outputs, but needs 1 with merge_outputs and otherwise 2",
                node.output_count());
  if (!has_auxiliary_weights) {
    if (node.input(backward.auxiliary_input)) backward.input = backward.auxiliary_input;
    forward.auxiliary_input = backward.auxiliary_input = kNoInput;
  }
  TWITE_ASSIGN(forward_, prepare_layer(node, options, forward, false));
  TWITE_ASSIGN(backward_, prepare_layer(node, options, backward, true));
  if (merges_outputs_) return set_output(node, 0, forward_->outputs() + backward_->outputs());
  TWITE_TRY(set_output(node, 0, forward_->outputs()));
  return set_output(node, 1, backward_->outputs());
}

Status RecurrentKernel::eval(const Node& node) {
  const int64_t stride = node.output().shape().back();
  forward_->run(node, node.output(), 0, stride);
  if (merges_outputs_) {
    backward_->run(node, node.output(), forward_->outputs(), stride);
  } else if (backward_) {
    backward_->run(node, node.output(1), 0, backward_->outputs());
  }
  return {};
}

}  // namespace twite::ops
