#include "ops/layout/margins.h"

#include <limits>

namespace twite::ops {

Shape Margins::around(const Shape& inner) const {
  Shape shape = inner;
  for (int axis = 0; axis < inner.rank(); ++axis) shape[axis] += before[axis] + after[axis];
  return shape;
}

View Margins::interior(const Shape& inner) const {
  View view = View::dense(around(inner));
  for (int axis = 0; axis < inner.rank(); ++axis) view.narrow(axis, before[axis], inner[axis]);
  return view;
}

Result<Margins> read_margins(Tensor pairs, int axes, const char* role) {
  constexpr TypeSet kOneByte = {kTfLiteInt8, kTfLiteBool};
  TWITE_TRY(pairs.expect_type(kIndexTypes | kOneByte | TypeSet{kTfLiteInt16}, role));
  TWITE_TRY(pairs.expect_shape({axes, 2}, role));
  Margins margins;
  for (int i = 0; i < 2 * axes; ++i) {
    const int64_t amount =
        kOneByte.contains(pairs.type()) ? int64_t{pairs.data<int8_t>()[i]} : pairs.index_at(i);
    TWITE_REQUIRE(amount >= 0 && amount <= std::numeric_limits<int>::max(),
                  "{} holds {}, which is negative or too large", role, amount);
    (i % 2 == 0 ? margins.before : margins.after).push_back(amount);
  }
  return margins;
}

}  // namespace twite::ops
