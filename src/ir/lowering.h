#pragma once

#include <span>
#include <vector>

#include "ir/graph.h"
#include "ir/lowerings.h"

namespace twite::ir {

// Devices address the inside of a value with 32 bits, and may widen bytes to four times the size.
inline constexpr int64_t kMaxElements = int64_t{1} << 28;

// A prepared, static node of a subgraph.
struct SourceNode {
  int index;
  const char* name;
  ops::Node node;
  ops::Instance* instance;
  Lowering lowering;           // Null leaves it to its plain kernel.
  bool keeps_float16 = false;  // Whether the device takes a Conv whose filter is float16.
};

// The graph that computes `nodes`. `external_tensors` are those that the runtime allocates.
Graph lower(std::span<const SourceNode> nodes, std::span<const int> external_tensors);

// What a lowering works with. Its nodes reach the graph only if it succeeds.
class NodeLowering {
 public:
  NodeLowering(Graph& graph, const SourceNode& source, std::vector<ValueId> inputs,
               std::vector<ValueId> outputs)
      : graph_(graph), source_(source), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}

  const ops::Node& node() const { return source_.node; }
  bool keeps_float16() const { return source_.keeps_float16; }
  // The list of operators guarantees the class.
  template <class K>
  const K& kernel() const {
    return static_cast<const K&>(*source_.instance->kernel().native());
  }

  ValueId input(int position = 0) const { return inputs_[position]; }
  ValueId output(int position = 0) const { return outputs_[position]; }
  const Value& operator[](ValueId id) const { return graph_[id]; }

  // Fails unless the tensor is float32, or bytes with one scale.
  static Status expect_arithmetic(ops::Tensor tensor);
  // The finish that gives the node's output, within `activation`.
  Result<Finish> finish(TfLiteFusedActivation activation = kTfLiteActNone) const;

  // A new value with the type and quantization of `like`.
  ValueId temporary(ValueId like, const Shape& shape);
  ValueId temporary(const Value& value) { return graph_.add_value(value); }
  ValueId constant(float scalar) { return graph_.add_constant(scalar); }

  void emit(Primitive op, std::vector<ValueId> inputs, ValueId output, const Finish& finish = {});
  // The same for a primitive whose result has `shape`, which is then reshaped into `output`.
  void emit_shaped(const Shape& shape, Primitive op, std::vector<ValueId> inputs, ValueId output,
                   const Finish& finish = {});

  // These emit a View. The last two do so only if the shape differs.
  ValueId viewed(ValueId value, const Shape& shape, const ops::View& view);
  ValueId reshaped(ValueId value, const Shape& shape);
  ValueId broadcast(ValueId value, const Shape& shape);

  // Fails if an emitted node reads or writes a variable, or more than kMaxElements. Temporaries
  // and constants count too: either can be far larger than the node's computed tensors.
  Status check_values() const;
  std::vector<Node> take_nodes() { return std::move(nodes_); }

 private:
  Graph& graph_;
  const SourceNode& source_;
  std::vector<ValueId> inputs_;
  std::vector<ValueId> outputs_;
  std::vector<Node> nodes_;
};

}  // namespace twite::ir
