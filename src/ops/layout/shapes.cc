// Operators whose output describes a shape.

#include <algorithm>

#include "ops/dispatch.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

void write_list(const Shape& list, Tensor output) {
  for_type<int32_t, int64_t>(
      output.type(), [&]<class T>() { std::copy(list.begin(), list.end(), output.data<T>()); });
}

class ShapeOf final : public Kernel {
  Status prepare(const Node& node) override {
    const TfLiteType type = node.params<TfLiteShapeParams>().out_type;
    TWITE_REQUIRE(kIndexTypes.contains(type), "out_type must be int32 or int64, but is {}", type);
    return node.set_output(0, type, {node.input(0).rank()});
  }

  Status eval(const Node& node) override {
    write_list(node.input(0).shape(), node.output());
    return {};
  }
};

class Rank final : public Kernel {
  Status prepare(const Node& node) override { return node.set_output(0, kTfLiteInt32, {}); }

  Status eval(const Node& node) override {
    write_list({node.input(0).rank()}, node.output());
    return {};
  }
};

class BroadcastArgs final : public Kernel {
  Status prepare(const Node& node) override {
    const Tensor a = node.input(0);
    const Tensor b = node.input(1);
    TWITE_TRY(a.expect_rank(1, "the first shape"));
    TWITE_TRY(b.expect_rank(1, "the second shape"));
    TWITE_TRY(b.expect_type({a.type()}, "the second shape"));
    return node.set_output(0, a.type(), {std::max(a.dim(0), b.dim(0))});
  }

  Status eval(const Node& node) override {
    TWITE_ASSIGN(const Shape a, node.input(0).to_list("the first shape"));
    TWITE_ASSIGN(const Shape b, node.input(1).to_list("the second shape"));
    TWITE_ASSIGN(const Shape combined, broadcast(a, b));
    write_list(combined, node.output());
    return {};
  }
};

}  // namespace

extern const Operator kShape = {.create = make<ShapeOf>, .behaviour = Behaviour::kReadsShapes};
extern const Operator kRank = {.create = make<Rank>, .behaviour = Behaviour::kReadsShapes};
extern const Operator kBroadcastArgs = {
    .create = make<BroadcastArgs>, .inputs = 2, .types = kIndexTypes};

}  // namespace twite::ops
