#include "ops/node.h"

#include <algorithm>

namespace twite::ops {

Status Node::set_output(int position, TfLiteType type, const Shape& shape) const {
  const Tensor tensor = output(position);
  // Earlier nodes may have been prepared to read it.
  TWITE_REQUIRE(!tensor.is_variable() || tensor.type() == type,
                "output {} is a variable of type {}, but receives {}", position, tensor.type(),
                type);
  tensor.raw().type = type;
  return resize(context_, tensor, shape);
}

Status resize(TfLiteContext* context, Tensor tensor, const Shape& shape) {
  TWITE_TRY(shape.validate());
  TfLiteIntArray* dims = TfLiteIntArrayCreate(shape.rank());
  TWITE_REQUIRE_OR(dims != nullptr, exhausted("out of memory"));
  std::copy(shape.begin(), shape.end(), dims->data);
  TWITE_REQUIRE(context->ResizeTensor(context, &tensor.raw(), dims) == kTfLiteOk,
                "could not make a tensor of type {} and shape {}", tensor.type(), shape);
  return {};
}

}  // namespace twite::ops
