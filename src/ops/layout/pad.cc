// Operators that put further elements around or between those of their input.

#include "ops/layout/pad.h"

#include <algorithm>
#include <limits>

#include "base/checked.h"
#include "ops/layout/checks.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

Status check_fill_value(const Node& node, int position) {
  return expect_element(node.input(position), node.input(0).type(), "the padding value");
}

// The margins along one axis.
struct Slabs {
  View before;
  View after;
};

// Grows `done`, a box inside the output, to the whole of `axis`, and returns what it gained.
Slabs widen(View& done, const Margins& margins, int axis) {
  const int64_t before = margins.before[axis];
  const int64_t inner = done.extents[axis];
  const int64_t after = margins.after[axis];
  if (inner > 0) done.offset -= before * done.strides[axis];
  done.extents[axis] = before + inner + after;
  return {View(done).narrow(axis, 0, before), View(done).narrow(axis, before + inner, after)};
}

}  // namespace

Status Pad::plan(const Node& node) {
  const Shape input = node.input(0).shape();
  TWITE_ASSIGN(margins_, read_margins(node.input(1), input.rank(), "the paddings"));
  const int value = node.input(2) ? 2 : kZero;
  if (value != kZero) TWITE_TRY(check_fill_value(node, value));
  TWITE_TRY(add_output(node, node.input(0).type(), margins_.around(input)));
  View done = margins_.interior(input);
  add_copy(0, View::dense(input), done);
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    const Slabs slabs = widen(done, margins_, axis);
    add_fill(value, slabs.before);
    add_fill(value, slabs.after);
  }
  return {};
}

namespace {

class MirrorPad final : public CopyKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_ASSIGN(const Margins margins, read_margins(node.input(1), input.rank(), "the paddings"));
    TWITE_TRY(add_output(node, node.input(0).type(), margins.around(input)));
    const bool skips_edge =
        node.params<TfLiteMirrorPaddingParams>().mode == kTfLiteMirrorPaddingReflect;
    const int64_t skipped = skips_edge ? 1 : 0;
    View done = margins.interior(input);
    add_copy(0, View::dense(input), done);
    for (int axis = input.rank() - 1; axis >= 0; --axis) {
      const int64_t before = margins.before[axis];
      const int64_t after = margins.after[axis];
      TWITE_REQUIRE(std::max(before, after) <= std::max<int64_t>(input[axis] - skipped, 0),
                    "axis {} of {} is too short to mirror {} positions", axis, input,
                    std::max(before, after));
      const View inner = done;
      const Slabs slabs = widen(done, margins, axis);
      add_copy(kOutput, View(inner).narrow(axis, before - 1 + skipped, before, -1), slabs.before);
      add_copy(kOutput, View(inner).narrow(axis, input[axis] - 1 - skipped, after, -1),
               slabs.after);
    }
    return {};
  }
};

// Spreads the input's elements over a background of the padding value.
class Spreading : public CopyKernel {
 protected:
  // Along each axis, elements land `steps` apart. A negative margin cuts some of them off.
  Status spread(const Node& node, const Margins& margins, const Shape& steps, int value) {
    TWITE_TRY(check_fill_value(node, value));
    const Shape input = node.input(0).shape();
    Shape spanned = input;
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (input[axis] > 0) spanned[axis] = (input[axis] - 1) * steps[axis] + 1;
    }
    const Shape shape = margins.around(spanned);
    TWITE_TRY(add_output(node, node.input(0).type(), shape));
    View from = View::dense(input);
    View to = View::dense(shape);
    add_fill(value, to);
    for (int axis = 0; axis < input.rank(); ++axis) {
      const int64_t step = steps[axis];
      const auto cut = [&](int64_t margin) { return margin < 0 ? divide_up(-margin, step) : 0; };
      const int64_t first = cut(margins.before[axis]);
      const int64_t count = std::max<int64_t>(input[axis] - first - cut(margins.after[axis]), 0);
      from.narrow(axis, first, count);
      to.narrow(axis, margins.before[axis] + first * step, count, step);
    }
    add_copy(0, from, to);
    return {};
  }
};

class StablehloPad final : public Spreading {
  Status plan(const Node& node) override {
    const auto& params = node.params<TfLiteStablehloPadParams>();
    const int rank = node.input(0).rank();
    TWITE_REQUIRE(rank <= TFLITE_STABLEHLO_PAD_PARAMS_MAX_DIMENSION_COUNT,
                  "the options cannot describe an input of rank {}", rank);
    constexpr int64_t kLimit = std::numeric_limits<int>::max();
    Margins margins;
    Shape steps;
    for (int axis = 0; axis < rank; ++axis) {
      const Checked low = params.edge_padding_low[axis];
      const Checked high = params.edge_padding_high[axis];
      const Checked interior = params.interior_padding[axis];
      TWITE_REQUIRE(
          low.within(-kLimit, kLimit) && high.within(-kLimit, kLimit) && interior.within(0, kLimit),
          "the padding of axis {} is out of range: low {}, high {}, interior {}", axis, low.value(),
          high.value(), interior.value());
      margins.before.push_back(low.value());
      margins.after.push_back(high.value());
      steps.push_back(interior.value() + 1);
    }
    return spread(node, margins, steps, 1);
  }
};

class Dilate final : public Spreading {
  Status plan(const Node& node) override {
    const int rank = node.input(0).rank();
    TWITE_TRY(node.input(1).expect_type({kTfLiteInt32}, "the list of dilations"));
    TWITE_ASSIGN(const Shape steps, node.input(1).to_list("the list of dilations"));
    TWITE_REQUIRE(steps.rank() == rank &&
                      std::all_of(steps.begin(), steps.end(), [](int64_t s) { return s > 0; }),
                  "dilations {} need one positive entry for each of {} axes", steps, rank);
    const Shape none = Shape::filled(rank, 0);
    return spread(node, {none, none}, steps, 2);
  }
};

}  // namespace

extern const Operator kPad = {.create = real_valued<kMovesLevels<0, 2>, Pad>,
                              .inputs = {2, 3},
                              .elements = Elements::kCopied,
                              .types = kCellTypes,
                              .shape_inputs = {1},
                              .note = "A quantized tensor is padded with its zero point."};
extern const Operator kPadv2 = {.create = real_valued<kMovesLevels<0, 2>, Pad>,
                                .inputs = {2, 3},
                                .elements = Elements::kCopied,
                                .types = kCellTypes,
                                .shape_inputs = {1}};
extern const Operator kMirrorPad = {.create = real_valued<kMovesLevels<0>, MirrorPad>,
                                    .inputs = 2,
                                    .elements = Elements::kCopied,
                                    .types = kCellTypes,
                                    .shape_inputs = {1}};
extern const Operator kStablehloPad = {.create = real_valued<kMovesLevels<0, 1>, StablehloPad>,
                                       .inputs = 2,
                                       .elements = Elements::kCopied,
                                       .types = kCellTypes,
                                       .note = "Negative edge padding crops."};
extern const Operator kDilate = {.create = real_valued<kMovesLevels<0, 2>, Dilate>,
                                 .inputs = 3,
                                 .elements = Elements::kCopied,
                                 .types = kCellTypes,
                                 .shape_inputs = {1}};

}  // namespace twite::ops
