#include "ops/layout/view.h"

namespace twite::ops {

Status ViewKernel::add_view(const Node& node, const Shape& shape, const View& view) {
  TWITE_TRY(add_output(node, node.input(data_input_).type(), shape));
  // The other extents of an empty view have passed no check.
  views_.push_back(shape.size() > 0 ? view : View::dense({0}));
  add_copy(data_input_, views_.back(), View::dense(views_.back().extents));
  return {};
}

}  // namespace twite::ops
