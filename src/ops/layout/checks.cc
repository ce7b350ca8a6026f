#include "ops/layout/checks.h"

#include "tensorflow/lite/string_util.h"

namespace twite::ops {

Result<Shape> distinct_axes(const Shape& listed, int rank, const char* role) {
  Shape axes;
  Shape uses = Shape::filled(rank, 0);
  for (const int64_t entry : listed) {
    const Result<int> axis = resolve_axis(entry, rank);
    if (!axis.ok()) return wrap(axis, "in {}, {}", role);
    TWITE_REQUIRE(++uses[*axis] == 1, "{} names axis {} twice", role, *axis);
    axes.push_back(*axis);
  }
  return axes;
}

Status expect_element(Tensor tensor, TfLiteType type, const char* role) {
  TWITE_TRY(tensor.expect_type({type}, role));
  TWITE_REQUIRE(tensor.size() == 1, "{} must be one element, but has shape {}", role,
                tensor.shape());
  return {};
}

Status expect_strings_present(Tensor tensor, const char* role) {
  if (tensor.type() != kTfLiteString) return {};
  const int count = tflite::GetStringCount(&tensor.raw());
  TWITE_REQUIRE(count >= tensor.size(), "{} has shape {}, but holds {} strings", role,
                tensor.shape(), count);
  return {};
}

}  // namespace twite::ops
