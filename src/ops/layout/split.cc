// Operators that divide their input along one axis.

#include "ops/layout/view.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

Status expect_outputs(const Node& node, int64_t count, const char* source) {
  TWITE_REQUIRE(node.output_count() == count, "{} calls for {} outputs, but the node has {}",
                source, count, node.output_count());
  return {};
}

Result<int> read_axis(Tensor axis, int rank) {
  TWITE_ASSIGN(const int64_t listed, axis.to_integer("the axis"));
  return resolve_axis(listed, rank);
}

class Split final : public ViewKernel {
 public:
  Split() : ViewKernel(1) {}

 private:
  Status plan(const Node& node) override {
    const Shape input = node.input(1).shape();
    const int parts = node.params<TfLiteSplitParams>().num_splits;
    TWITE_TRY(expect_outputs(node, parts, "num_splits"));
    TWITE_ASSIGN(const int axis, read_axis(node.input(0), input.rank()));
    TWITE_REQUIRE(input[axis] % parts == 0, "axis {} of {} does not split into {} equal parts",
                  axis, input, parts);
    const int64_t size = input[axis] / parts;
    for (int i = 0; i < parts; ++i) {
      const View part = View::dense(input).narrow(axis, i * size, size);
      TWITE_TRY(add_view(node, part.extents, part));
    }
    return {};
  }
};

// What the listed sizes leave of `total`, for the one size that may be -1.
Result<int64_t> remainder_of(int64_t total, Tensor sizes) {
  int64_t rest = total;
  bool has_open_size = false;
  for (int64_t i = 0; i < sizes.size(); ++i) {
    const int64_t size = sizes.index_at(i);
    if (size == -1 && !has_open_size) {
      has_open_size = true;
      continue;
    }
    TWITE_REQUIRE(size >= 0, "size {} is {}, but only one may be negative, and only -1", i, size);
    TWITE_REQUIRE(size <= rest, "the sizes add up to more than the axis's {}", total);
    rest -= size;
  }
  TWITE_REQUIRE(has_open_size || rest == 0, "the sizes add up to less than the axis's {}", total);
  return rest;
}

class SplitV final : public ViewKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    const Tensor sizes = node.input(1);
    TWITE_TRY(sizes.expect_type(kIndexTypes, "the list of sizes"));
    TWITE_TRY(expect_outputs(node, sizes.size(), "the list of sizes"));
    TWITE_ASSIGN(const int axis, read_axis(node.input(2), input.rank()));
    TWITE_ASSIGN(const int64_t rest, remainder_of(input[axis], sizes));
    int64_t first = 0;
    for (int i = 0; i < node.output_count(); ++i) {
      const int64_t size = sizes.index_at(i) == -1 ? rest : sizes.index_at(i);
      const View part = View::dense(input).narrow(axis, first, size);
      TWITE_TRY(add_view(node, part.extents, part));
      first += size;
    }
    return {};
  }
};

class Unpack final : public ViewKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_ASSIGN(const int axis,
                 resolve_axis(node.params<TfLiteUnpackParams>().axis, input.rank()));
    TWITE_TRY(expect_outputs(node, input[axis], "the size of the axis"));
    Shape shape = input;
    shape.erase(axis);
    for (int i = 0; i < node.output_count(); ++i) {
      TWITE_TRY(add_view(node, shape, View::dense(input).narrow(axis, i, 1)));
    }
    return {};
  }
};

constexpr Arity kSome = {1, Arity::kAny};

}  // namespace

extern const Operator kSplit = {.create = real_valued<kSplitsLevels<1>, Split>,
                                .inputs = 2,
                                .outputs = kSome,
                                .elements = Elements::kCopied,
                                .types = kCellTypes,
                                .typed_input = 1,
                                .shape_inputs = {0}};
extern const Operator kSplitV = {.create = real_valued<kSplitsLevels<0>, SplitV>,
                                 .inputs = 3,
                                 .outputs = kSome,
                                 .elements = Elements::kCopied,
                                 .types = kCellTypes,
                                 .shape_inputs = {1, 2}};
extern const Operator kUnpack = {.create = real_valued<kSplitsLevels<0>, Unpack>,
                                 .outputs = kSome,
                                 .elements = Elements::kCopied,
                                 .types = kCellTypes};

}  // namespace twite::ops
