#pragma once

// A region is a piece of a model as the compiler sees it before it knows any shape: operators and
// the tensors between them, with all calls inlined. It only describes them, so it is cheap to copy,
// to rewrite and to cut in two. A Function then plans and runs it.

#include <memory>
#include <utility>
#include <vector>

#include "lower/lowerings.h"
#include "ops/operator.h"

namespace twite::lower {

using TensorId = int;
// Also an omitted input.
inline constexpr int kNone = -1;

// How often a tensor gets new contents. Each operator runs in the latest phase of its inputs,
// unless it has effects or reads only shapes.
enum class Phase : uint8_t {
  kModel,  // Weights, and what is computed from them.
  kShape,  // What follows from the inputs' shapes, such as the result of SHAPE.
  kRun,
};

// A tensor or a node of the interpreter.
struct Origin {
  TfLiteContext* subgraph = nullptr;
  int index = kNone;

  TfLiteTensor& tensor() const { return subgraph->tensors[index]; }
};

struct RegionTensor {
  Origin origin;  // Whose declared shape it starts with, and whose quantization it has.
  TfLiteType type = kTfLiteNoType;
  Phase phase = Phase::kRun;
  // Kernels are given the interpreter's own tensor, as they must be for constants, variables,
  // strings and resources. Any other gets a copy, so that regions can have shapes of their own.
  bool is_borrowed = false;
};

struct RegionNode {
  const ops::Operator* op = nullptr;
  Lowering lowering = nullptr;  // Null leaves it to its plain kernel.
  const char* name = "";
  Origin origin;     // For a node that a rewrite adds, the one that it serves.
  TfLiteNode raw{};  // For its options.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  Phase phase = Phase::kRun;
  // Whether its outputs get their shapes only as it runs, whatever is known of its inputs.
  bool is_dynamic = false;
  std::vector<int> assumed_ranks;     // Of its first inputs, if a rewrite holds only for those.
  std::shared_ptr<void> own_options;  // What `raw` points to, if a rewrite has changed them.

  bool is(const ops::Operator& other) const { return op == &other; }
  template <class Params>
  const Params& params() const {
    return ops::Node(origin.subgraph, &raw).params<Params>();
  }
};

struct Region {
  TensorId add_tensor(const RegionTensor& tensor);
  // A new tensor with the quantization of `like`.
  TensorId add_tensor_like(TensorId like, TfLiteType type);

  // Whether the node must run even if nothing reads its outputs.
  bool has_effects(const RegionNode& node) const;
  // For each tensor, the position of the node that writes it, or kNone.
  std::vector<int> producers() const;
  // For each tensor, whether it is an output or a node reads it.
  std::vector<bool> read_tensors() const;
  // The elements of a small dense constant of integers that lies in the file. Otherwise it is
  // empty.
  std::vector<int64_t> integers_in(TensorId tensor) const;

  // Puts each node after the one at its position. The positions ascend.
  void insert_after(std::vector<std::pair<int, RegionNode>> added);
  // Gives each node and each computed tensor its phase.
  void settle_phases();
  // Drops the nodes that no output and no effect needs, and those that compute an input.
  void prune();
  // After `settle_phases`. The failure says why some shape would depend on data.
  Status check_static() const;

  std::vector<RegionTensor> tensors;
  std::vector<RegionNode> nodes;  // In an order in which they can run.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;  // Any tensor may be one, and more than once.
};

}  // namespace twite::lower
