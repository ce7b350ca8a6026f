// Operators that write values to the places which a tensor of indices names.

#include <algorithm>
#include <cstring>

#include "ops/indexing/combine.h"
#include "ops/indexing/locator.h"
#include "ops/layout/checks.h"
#include "ops/layout/copy_kernel.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

class ScatterNd final : public Kernel {
  Status prepare(const Node& node) override {
    const Tensor updates = node.input(1);
    TWITE_ASSIGN(const Shape shape, node.input(2).to_list("the shape"));
    TWITE_TRY(node.set_output(0, updates.type(), shape));
    TWITE_ASSIGN(const Shape slices, locator_.prepare_tuples(node.input(0), shape));
    add_ = combiner_for(updates.type(), Combination::kAdd);
    return updates.expect_shape(slices, "the tensor of updates");
  }

  Status eval(const Node& node) override {
    const Tensor output = node.output();
    const size_t width = type_bytes(output.type());
    std::memset(output.bytes(), 0, output.size() * width);
    TWITE_ASSIGN(const std::span<const int64_t> offsets, locator_.locate(node.input(0)));
    const std::byte* update = node.input(1).bytes();
    for (const int64_t offset : offsets) {
      add_(update, 1, output.bytes() + offset * width, locator_.slice_size());
      update += locator_.slice_size() * width;
    }
    return {};
  }

  Locator locator_;
  Combiner add_ = nullptr;
};

class SparseToDense final : public CopyKernel {
  Status plan(const Node& node) override {
    const Tensor indices = node.input(0);
    const Tensor values = node.input(2);
    TWITE_ASSIGN(const Shape shape, node.input(1).to_list("the shape"));
    TWITE_REQUIRE(indices.rank() <= 2 && (indices.rank() == 2 ? indices.dim(1) : 1) == shape.rank(),
                  "indices of shape {} do not name elements of shape {}", indices.shape(), shape);
    const int64_t count = indices.rank() == 0 ? 1 : indices.dim(0);
    TWITE_REQUIRE(values.rank() == 0 || values.size() == count,
                  "there are {} indices, but values of shape {}", count, values.shape());
    TWITE_TRY(expect_element(node.input(3), values.type(), "the default value"));
    TWITE_TRY(add_output(node, values.type(), shape));
    add_fill(3, View::dense(shape));
    return locator_.prepare(indices, count, shape, 0, shape.rank());
  }

  Status eval(const Node& node) override {
    TWITE_TRY(CopyKernel::eval(node));
    TWITE_ASSIGN(const std::span<const int64_t> offsets, locator_.locate(node.input(0)));
    const Tensor values = node.input(2);
    const size_t width = type_bytes(values.type());
    const size_t step = values.rank() == 0 ? 0 : width;
    std::byte* output = node.output().bytes();
    for (size_t i = 0; i < offsets.size(); ++i) {
      std::memcpy(output + offsets[i] * width, values.bytes() + i * step, width);
    }
    return {};
  }

  Locator locator_;
};

class OneHot final : public CopyKernel {
  Status plan(const Node& node) override {
    const Tensor on = node.input(2);
    TWITE_TRY(node.input(0).expect_type(kIndexTypes, "the tensor of indices"));
    TWITE_TRY(expect_element(on, on.type(), "the on value"));
    TWITE_TRY(expect_element(node.input(3), on.type(), "the off value"));
    TWITE_ASSIGN(depth_, node.input(1).to_integer("the depth"));
    TWITE_REQUIRE(depth_ >= 0, "the depth is {}, which is negative", depth_);
    Shape shape = node.input(0).shape();
    TWITE_ASSIGN(const int axis,
                 resolve_axis(node.params<TfLiteOneHotParams>().axis, shape.rank() + 1));
    outer_ = shape.size(0, axis);
    inner_ = shape.size(axis, shape.rank());
    shape.insert(axis, depth_);
    TWITE_TRY(add_output(node, on.type(), shape));
    add_fill(3, View::dense(shape));
    return {};
  }

  Status eval(const Node& node) override {
    TWITE_TRY(CopyKernel::eval(node));
    const Tensor indices = node.input(0);
    const Tensor on = node.input(2);
    const size_t width = type_bytes(on.type());
    std::byte* output = node.output().bytes();
    for (int64_t i = 0; i < outer_; ++i) {
      for (int64_t j = 0; j < inner_; ++j) {
        const int64_t index = indices.index_at(i * inner_ + j);
        if (index < 0 || index >= depth_) continue;
        std::memcpy(output + ((i * depth_ + index) * inner_ + j) * width, on.bytes(), width);
      }
    }
    return {};
  }

  int64_t outer_ = 0;
  int64_t depth_ = 0;
  int64_t inner_ = 0;
};

class DynamicUpdateSlice final : public Kernel {
  Status prepare(const Node& node) override {
    const Tensor operand = node.input(0);
    const Tensor update = node.input(1);
    TWITE_TRY(update.expect_type({operand.type()}, "the update"));
    TWITE_TRY(update.expect_rank(operand.rank(), "the update"));
    TWITE_TRY(node.input(2).expect_type(kIndexTypes, "the start"));
    TWITE_TRY(node.input(2).expect_shape({operand.rank()}, "the start"));
    slack_ = operand.shape();
    strides_ = slack_.strides();
    for (int axis = 0; axis < operand.rank(); ++axis) {
      slack_[axis] -= update.dim(axis);
      TWITE_REQUIRE(slack_[axis] >= 0, "an update of shape {} does not fit in {}", update.shape(),
                    operand.shape());
    }
    copy_ = StridedCopy(cell_bytes(update.type()), View::dense(update.shape()),
                        {0, update.shape(), strides_});
    return set_moved_output(node, 0, operand.type(), operand.shape());
  }

  Status eval(const Node& node) override {
    const Tensor operand = node.input(0);
    std::byte* cells = output_cells_.open(node.output());
    // A large cache is cheap to update when the runtime lets the output take its memory.
    if (cells != operand.bytes()) copy_cells(operand, 0, operand.size(), cells);
    if (node.input(1).size() > 0) {
      int64_t offset = 0;
      for (int axis = 0; axis < slack_.rank(); ++axis) {
        offset +=
            std::clamp<int64_t>(node.input(2).index_at(axis), 0, slack_[axis]) * strides_[axis];
      }
      copy_(update_cells_.read(node.input(1)), cells + offset * cell_bytes(operand.type()));
    }
    return output_cells_.store(node.output());
  }

  Shape slack_;
  Shape strides_;
  StridedCopy copy_;
  Cells update_cells_;
  Cells output_cells_;
};

}  // namespace

extern const Operator kScatterNd = {.create = real_valued<kNeedsNumbers<1>, ScatterNd>,
                                    .inputs = 3,
                                    .types = kCombinableTypes,
                                    .typed_input = 1,
                                    .shape_inputs = {2},
                                    .note = "Updates with equal indices add up."};
extern const Operator kSparseToDense = {.create = real_valued<kMovesLevels<2, 3>, SparseToDense>,
                                        .inputs = 4,
                                        .elements = Elements::kCopied,
                                        .types = kWholeByteTypes,
                                        .typed_input = 2,
                                        .shape_inputs = {1},
                                        .note = "Indices need not be sorted; the last one wins."};
extern const Operator kOneHot = {.create = real_valued<kMovesLevels<2, 3>, OneHot>,
                                 .inputs = 4,
                                 .elements = Elements::kCopied,
                                 .types = kWholeByteTypes,
                                 .typed_input = 2,
                                 .shape_inputs = {1},
                                 .note = "An index out of range turns nothing on."};
extern const Operator kDynamicUpdateSlice = {
    .create = real_valued<kMovesLevels<0, 1>, DynamicUpdateSlice>,
    .inputs = 3,
    .elements = Elements::kCopied,
    .types = kCellTypes,
    .updates_first_input = true,
    .note = "The start is clamped so that the update fits."};

}  // namespace twite::ops
