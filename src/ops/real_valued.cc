#include "ops/real_valued.h"

#include <utility>

#include "ops/float_node.h"
#include "ops/recurrent/activation.h"

namespace twite::ops {
namespace {

void activate_floats(TfLiteFusedActivation activation, Tensor tensor) {
  if (activation == kTfLiteActNone) return;
  Chunk chunk;
  for_chunks(tensor.size(), [&](int64_t first, int64_t length) {
    std::byte* stored = element_at(tensor.bytes(), tensor.type(), first);
    convert(tensor.type(), stored, kTfLiteFloat32, chunk.data(), length);
    activate(activation, chunk.data<float>(), length, chunk.data<float>());
    convert(kTfLiteFloat32, chunk.data(), tensor.type(), stored, length);
  });
}

class Guard final : public Kernel {
 public:
  Guard(std::unique_ptr<Kernel> kernel, const ValueRule& rule)
      : kernel_(std::move(kernel)), rule_(rule) {}

  const Kernel* native() const override {
    return floats_ || activation_ != kTfLiteActNone ? nullptr : kernel_.get();
  }

  Status prepare(const Node& node) override {
    activation_ = rule_.activation ? rule_.activation(node) : kTfLiteActNone;
    floats_.reset();
    const bool activates_levels = activation_ != kTfLiteActNone && has_scale(node.output());
    if (!activates_levels && rule_.is_native(node, rule_)) return prepare_kernel(node);

    TWITE_ASSIGN(floats_, FloatNode::of(node, rule_));
    const Node view = floats_->view(node);
    if (rule_.sizes_by_values) floats_->dequantize_inputs(node);
    TWITE_TRY(prepare_keeping_integers(node, view));
    return floats_->check_outputs(node);
  }

  Status eval(const Node& node) override {
    if (!floats_) return eval_kernel(node);
    const Node view = floats_->view(node);
    floats_->dequantize_inputs(node);
    const int64_t prepared_size = node.output().size();
    TWITE_TRY(eval_kernel(view));
    if (node.output().size() != prepared_size) TWITE_TRY(floats_->check_outputs(node));
    floats_->quantize_outputs(node);
    return {};
  }

 private:
  Status prepare_kernel(const Node& node) {
    TWITE_TRY(kernel_->prepare(node));
    TWITE_REQUIRE(activation_ == kTfLiteActNone || kNarrowFloatTypes.contains(node.output().type()),
                  "the fused activation {} needs real numbers, but the output is {}",
                  activation_name(activation_), node.output().type());
    return {};
  }

  // Only CAST knows how to turn real values into plain integers. Any other kernel makes its output
  // float32, and the readers of the tensor would not expect that.
  Status prepare_keeping_integers(const Node& node, const Node& view) {
    declared_.clear();
    for (int i = 0; i < std::min(rule_.outputs, node.output_count()); ++i) {
      declared_.push_back(node.output(i).type());
    }
    TWITE_TRY(prepare_kernel(view));
    for (int i = 0; i < std::ssize(declared_); ++i) {
      if (declared_[i] == node.output(i).type() || kFloatTypes.contains(declared_[i])) continue;
      TWITE_TRY(node.set_output(i, declared_[i], node.output(i).shape()));
      return invalid("output {} is {} and needs a quantization scale, to hold real values", i,
                     declared_[i]);
    }
    return {};
  }

  Status eval_kernel(const Node& node) {
    TWITE_TRY(kernel_->eval(node));
    activate_floats(activation_, node.output());
    return {};
  }

  std::unique_ptr<Kernel> kernel_;
  const ValueRule& rule_;
  TfLiteFusedActivation activation_ = kTfLiteActNone;
  std::unique_ptr<FloatNode> floats_;  // Null while the kernel takes the node as it is.
  std::vector<TfLiteType> declared_;
};

}  // namespace

std::unique_ptr<Kernel> guard(std::unique_ptr<Kernel> kernel, const ValueRule& rule) {
  return std::make_unique<Guard>(std::move(kernel), rule);
}

}  // namespace twite::ops
