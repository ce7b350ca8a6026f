// Operators that reorder or repeat all the elements of their input.

#include "base/checked.h"
#include "ops/layout/checks.h"
#include "ops/layout/view.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

Result<Shape> read_distinct_axes(Tensor list, int rank, const char* role) {
  TWITE_ASSIGN(const Shape listed, list.to_list(role));
  return distinct_axes(listed, rank, role);
}

// Axis `i` of the result is axis `order[i]` of a row-major array of `shape`.
View permuted(const Shape& shape, const Shape& order) {
  const Shape strides = shape.strides();
  View view;
  for (const int64_t axis : order) {
    view.extents.push_back(shape[static_cast<int>(axis)]);
    view.strides.push_back(strides[static_cast<int>(axis)]);
  }
  return view;
}

class Transpose final : public ViewKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_ASSIGN(const Shape order,
                 read_distinct_axes(node.input(1), input.rank(), "the permutation"));
    TWITE_REQUIRE(order.rank() == input.rank(), "permutation {} does not cover the axes of {}",
                  order, input);
    const View view = permuted(input, order);
    return add_view(node, view.extents, view);
  }
};

class DepthToSpace final : public ViewKernel {
  Status plan(const Node& node) override {
    TWITE_TRY(node.input(0).expect_rank(4, "the input"));
    const Shape in = node.input(0).shape();
    const int64_t block = node.params<TfLiteDepthToSpaceParams>().block_size;
    TWITE_REQUIRE(block > 0 && in[3] % (block * block) == 0,
                  "the square of block size {} does not divide the channels of {}", block, in);
    const int64_t channels = in[3] / (block * block);
    return add_view(node, {in[0], in[1] * block, in[2] * block, channels},
                    permuted({in[0], in[1], in[2], block, block, channels}, {0, 1, 3, 2, 4, 5}));
  }
};

class SpaceToDepth final : public ViewKernel {
  Status plan(const Node& node) override {
    TWITE_TRY(node.input(0).expect_rank(4, "the input"));
    const Shape in = node.input(0).shape();
    const int64_t block = node.params<TfLiteSpaceToDepthParams>().block_size;
    TWITE_REQUIRE(block > 0 && in[1] % block == 0 && in[2] % block == 0,
                  "block size {} does not divide the height and width of {}", block, in);
    const int64_t height = in[1] / block;
    const int64_t width = in[2] / block;
    return add_view(node, {in[0], height, width, (Checked(in[3]) * block * block).value()},
                    permuted({in[0], height, block, width, block, in[3]}, {0, 1, 3, 2, 4, 5}));
  }
};

class Reverse final : public ViewKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_ASSIGN(const Shape axes,
                 read_distinct_axes(node.input(1), input.rank(), "the list of axes"));
    View view = View::dense(input);
    for (const int64_t listed : axes) {
      const auto axis = static_cast<int>(listed);
      view.narrow(axis, input[axis] - 1, input[axis], -1);
    }
    return add_view(node, input, view);
  }
};

class Tile final : public ViewKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_ASSIGN(const Shape multiples, node.input(1).to_list("the list of multiples"));
    TWITE_REQUIRE(multiples.rank() == input.rank(),
                  "multiples {} need one entry for each axis of {}", multiples, input);
    Shape shape = input;
    View view = View::dense(input);
    for (int axis = input.rank() - 1; axis >= 0; --axis) {
      TWITE_REQUIRE(multiples[axis] >= 0, "multiples {} include a negative one", multiples);
      shape[axis] = (Checked(input[axis]) * multiples[axis]).value();
      view.extents.insert(axis, multiples[axis]);
      view.strides.insert(axis, 0);
    }
    return add_view(node, shape, view);
  }
};

class BroadcastTo final : public ViewKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_ASSIGN(const Shape shape, node.input(1).to_list("the shape"));
    const Result<Shape> combined = broadcast(input, shape);
    TWITE_REQUIRE(combined.ok() && *combined == shape, "cannot broadcast {} to {}", input, shape);
    return add_view(node, shape, {0, shape, broadcast_strides(input, shape)});
  }
};

// The input and a list of numbers that says what to do with it.
template <class K>
constexpr Operator kDirectedByList = {.create = real_valued<kMovesLevels<0>, K>,
                                      .inputs = 2,
                                      .elements = Elements::kCopied,
                                      .types = kCellTypes,
                                      .shape_inputs = {1}};

}  // namespace

extern const Operator kTranspose = kDirectedByList<Transpose>;
extern const Operator kReverseV2 = kDirectedByList<Reverse>;
extern const Operator kTile = kDirectedByList<Tile>;
extern const Operator kBroadcastTo = kDirectedByList<BroadcastTo>;
extern const Operator kDepthToSpace = {.create = real_valued<kMovesLevels<0>, DepthToSpace>,
                                       .elements = Elements::kCopied,
                                       .types = kCellTypes};
extern const Operator kSpaceToDepth = {.create = real_valued<kMovesLevels<0>, SpaceToDepth>,
                                       .elements = Elements::kCopied,
                                       .types = kCellTypes};

}  // namespace twite::ops
