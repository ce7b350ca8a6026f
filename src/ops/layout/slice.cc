// Operators that cut one box out of their input.

#include <algorithm>
#include <limits>

#include "ops/layout/view.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

class Slice final : public ViewKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_ASSIGN(const Shape begin, node.input(1).to_list("the begin"));
    TWITE_ASSIGN(const Shape size, node.input(2).to_list("the size"));
    TWITE_REQUIRE(begin.rank() == input.rank() && size.rank() == input.rank(),
                  "begin {} and size {} need one entry for each axis of {}", begin, size, input);
    View view = View::dense(input);
    for (int axis = 0; axis < input.rank(); ++axis) {
      TWITE_REQUIRE(begin[axis] >= 0 && begin[axis] <= input[axis] && size[axis] >= -1 &&
                        size[axis] <= input[axis] - begin[axis],
                    "a slice of size {} at {} does not fit in {}", size, begin, input);
      view.narrow(axis, begin[axis], size[axis] == -1 ? input[axis] - begin[axis] : size[axis]);
    }
    return add_view(node, view.extents, view);
  }
};

// One entry of a STRIDED_SLICE, like one subscript of a NumPy array.
class Subscript {
 public:
  Subscript(const Node& node, int position)
      : node_(node), params_(node.params<TfLiteStridedSliceParams>()), position_(position) {}

  bool is_ellipsis() const { return in(params_.ellipsis_mask); }
  bool is_new_axis() const { return in(params_.new_axis_mask) && !is_ellipsis(); }
  bool drops_axis() const { return in(params_.shrink_axis_mask); }

  Status narrow(View& view, int axis) const {
    const int64_t size = view.extents[axis];
    const int64_t step = entry(3);
    TWITE_REQUIRE(step != 0, "stride {} is zero", position_);
    // Where a walk over the whole axis would start and stop.
    const int64_t start = step > 0 ? 0 : size - 1;
    const int64_t stop = step > 0 ? size : -1;
    const auto confine = [&](int64_t index) {
      return std::clamp(index, std::min(start, stop), std::max(start, stop));
    };
    const auto resolve = [&](int64_t index) { return confine(index < 0 ? index + size : index); };

    const int64_t first = in(params_.begin_mask) ? start : resolve(entry(1));
    if (drops_axis()) {
      TWITE_REQUIRE(first != stop, "index {} is out of range for axis {} of size {}", entry(1),
                    axis, size);
      view.narrow(axis, first, 1);
      return {};
    }
    const int64_t end = in(params_.end_mask) ? stop
                        : params_.offset     ? confine(first + entry(2))
                                             : resolve(entry(2));
    const int64_t count = (end - first + step - (step > 0 ? 1 : -1)) / step;
    view.narrow(axis, first, std::max<int64_t>(count, 0), step);
    return {};
  }

 private:
  bool in(int mask) const { return (mask >> position_ & 1) != 0; }

  // No dimension exceeds an int, so larger numbers all select the same.
  int64_t entry(int input) const {
    constexpr int64_t kLimit = std::numeric_limits<uint32_t>::max();
    return std::clamp(node_.input(input).index_at(position_), -kLimit, kLimit);
  }

  const Node& node_;
  const TfLiteStridedSliceParams& params_;
  int position_;
};

Result<int> count_subscripts(const Node& node) {
  TWITE_ASSIGN(const Shape begin, node.input(1).to_list("the begin"));
  TWITE_ASSIGN(const Shape end, node.input(2).to_list("the end"));
  TWITE_ASSIGN(const Shape strides, node.input(3).to_list("the strides"));
  TWITE_REQUIRE(end.rank() == begin.rank() && strides.rank() >= begin.rank(),
                "begin {}, end {} and strides {} differ in length", begin, end, strides);
  return begin.rank();
}

class StridedSlice final : public ViewKernel {
  Status plan(const Node& node) override {
    TWITE_ASSIGN(const int count, count_subscripts(node));
    View view = View::dense(node.input(0).shape());
    const int rank = view.extents.rank();
    int unnamed_axes = rank;
    for (int i = 0; i < count; ++i) {
      const Subscript subscript(node, i);
      if (!subscript.is_ellipsis() && !subscript.is_new_axis()) --unnamed_axes;
    }

    Shape shape;
    int axis = 0;
    for (int i = 0; i < count; ++i) {
      const Subscript subscript(node, i);
      if (subscript.is_new_axis()) {
        shape.push_back(1);
      } else if (subscript.is_ellipsis()) {
        for (; unnamed_axes > 0; --unnamed_axes) shape.push_back(view.extents[axis++]);
      } else if (axis < rank) {  // Converters have written more subscripts than axes.
        TWITE_TRY(subscript.narrow(view, axis));
        if (!subscript.drops_axis()) shape.push_back(view.extents[axis]);
        ++axis;
      }
    }
    shape.append(view.extents.slice(axis, rank));
    return add_view(node, shape, view);
  }
};

}  // namespace

extern const Operator kSlice = {.create = real_valued<kMovesLevels<0>, Slice>,
                                .inputs = 3,
                                .elements = Elements::kCopied,
                                .types = kCellTypes,
                                .shape_inputs = {1, 2}};
extern const Operator kStridedSlice = {.create = real_valued<kMovesLevels<0>, StridedSlice>,
                                       .inputs = 4,
                                       .elements = Elements::kCopied,
                                       .types = kCellTypes,
                                       .shape_inputs = {1, 2, 3},
                                       .note = "All five masks, and `offset`."};

}  // namespace twite::ops
