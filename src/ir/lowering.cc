#include "ir/lowering.h"

#include <unordered_map>
#include <unordered_set>

#include "runtime/remarks.h"

namespace twite::ir {
namespace {

// Gives each tensor of the subgraph one value.
class Values {
 public:
  Values(Graph& graph, std::span<const int> external_tensors)
      : graph_(graph), external_(external_tensors.begin(), external_tensors.end()) {}

  std::vector<ValueId> of(TfLiteContext* context, const TfLiteIntArray* tensors) {
    std::vector<ValueId> ids;
    for (const int index : std::span(tensors->data, tensors->size)) {
      ids.push_back(index == kTfLiteOptionalTensor
                        ? kNone
                        : find_or_add(ops::Tensor(&context->tensors[index]), index));
    }
    return ids;
  }

 private:
  ValueId find_or_add(ops::Tensor tensor, int index) {
    const auto [entry, is_new] = ids_.try_emplace(index);
    if (!is_new) return entry->second;
    const Result<ops::Quantization> quantization =
        ops::is_quantized(tensor) ? ops::quantization_of(tensor, "") : ops::Quantization{};
    const bool in_arena = tensor.raw().allocation_type == kTfLiteArenaRw;
    return entry->second = graph_.add_value({
               .type = tensor.type(),
               .shape = tensor.shape(),
               .quantization = quantization.ok() ? *quantization : ops::Quantization{},
               .constant = tensor.is_constant() ? tensor.bytes() : nullptr,
               .tensor = index,
               .is_external = !in_arena || external_.contains(index),
           });
  }

  Graph& graph_;
  std::unordered_set<int> external_;
  std::unordered_map<int, ValueId> ids_;
};

bool is_empty(ops::Tensor tensor) { return tensor && tensor.size() == 0; }

Status try_lowering(const SourceNode& source, NodeLowering& lowering) {
  TWITE_REQUIRE(source.lowering != plain, "the operator has no tuned kernel");
  TWITE_REQUIRE(source.instance->kernel().native() != nullptr,
                "its quantization or its fused activation has no tuned kernel");
  const ops::Node& node = source.node;
  bool has_empty_tensor = false;
  for (int i = 0; i < node.input_count(); ++i) has_empty_tensor |= is_empty(node.input(i));
  for (int i = 0; i < node.output_count(); ++i) has_empty_tensor |= is_empty(node.output(i));
  TWITE_REQUIRE(!has_empty_tensor, "a tensor is empty");
  TWITE_TRY(source.lowering(lowering));
  return lowering.check_values();
}

}  // namespace

Graph lower(std::span<const SourceNode> nodes, std::span<const int> external_tensors) {
  Graph graph;
  Values values(graph, external_tensors);
  for (const SourceNode& source : nodes) {
    if (source.instance->timing() == ops::Timing::kFolded) continue;
    std::vector<ValueId> inputs = values.of(source.node.context(), source.node.raw().inputs);
    std::vector<ValueId> outputs = values.of(source.node.context(), source.node.raw().outputs);
    NodeLowering lowering(graph, source, inputs, outputs);
    if (const Status status = try_lowering(source, lowering); status.ok()) {
      for (Node& node : lowering.take_nodes()) graph.add_node(std::move(node));
    } else {
      remark_plain_kernel(source.node.context(), source.name, source.index, status.message());
      std::erase(inputs, kNone);
      graph.add_node({.op = Plain{source.instance, source.node},
                      .inputs = inputs,
                      .outputs = outputs,
                      .sources = {source.index}});
    }
  }
  return graph;
}

Status NodeLowering::expect_arithmetic(ops::Tensor tensor) {
  TWITE_TRY(tensor.expect_type(kFloat32 | kQuantized8, "a tensor"));
  if (tensor.type() == kTfLiteFloat32) return {};
  return ops::quantization_of(tensor, "a tensor").status();
}

Result<Finish> NodeLowering::finish(TfLiteFusedActivation activation) const {
  const ops::Tensor output = node().output();
  TWITE_TRY(expect_arithmetic(output));
  Finish finish;
  TWITE_ASSIGN(finish.clamp, ops::clamp_for(activation));
  if (output.type() != kTfLiteFloat32) {
    TWITE_ASSIGN(finish.rounding, ops::rounding_into(output, activation));
  }
  return finish;
}

ValueId NodeLowering::temporary(ValueId like, const Shape& shape) {
  return graph_.add_value(
      {.type = graph_[like].type, .shape = shape, .quantization = graph_[like].quantization});
}

void NodeLowering::emit(Primitive op, std::vector<ValueId> inputs, ValueId output,
                        const Finish& finish) {
  nodes_.push_back({std::move(op), std::move(inputs), {output}, finish, {source_.index}});
}

void NodeLowering::emit_shaped(const Shape& shape, Primitive op, std::vector<ValueId> inputs,
                               ValueId output, const Finish& finish) {
  const ValueId result = graph_[output].shape == shape ? output : temporary(output, shape);
  emit(std::move(op), std::move(inputs), result, finish);
  if (result != output) emit(View{ops::View::dense(shape)}, {result}, output);
}

Status NodeLowering::check_values() const {
  for (const Node& emitted : nodes_) {
    for (const auto* ids : {&emitted.inputs, &emitted.outputs}) {
      for (const ValueId id : *ids) {
        const Value& value = graph_[id];
        TWITE_REQUIRE(value.shape.size() <= kMaxElements, "a tensor is too large");
        // A value is written once, and fusion relies on that when it moves work past other nodes.
        TWITE_REQUIRE(value.tensor == kNone || !node().context()->tensors[value.tensor].is_variable,
                      "a tensor is a variable");
      }
    }
  }
  return {};
}

ValueId NodeLowering::viewed(ValueId value, const Shape& shape, const ops::View& view) {
  const ValueId result = temporary(value, shape);
  emit(View{view}, {value}, result);
  return result;
}

ValueId NodeLowering::reshaped(ValueId value, const Shape& shape) {
  return graph_[value].shape == shape ? value : viewed(value, shape, ops::View::dense(shape));
}

ValueId NodeLowering::broadcast(ValueId value, const Shape& shape) {
  const Shape& own = graph_[value].shape;
  return own == shape ? value : viewed(value, shape, {0, shape, broadcast_strides(own, shape)});
}

}  // namespace twite::ir
