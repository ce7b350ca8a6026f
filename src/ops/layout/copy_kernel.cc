#include "ops/layout/copy_kernel.h"

#include <cstring>

namespace twite::ops {

Status set_moved_output(const Node& node, int position, TfLiteType type, const Shape& shape) {
  const TfLiteType declared = node.output(position).type();
  TWITE_REQUIRE(type != kTfLiteString || declared == type,
                "output {} has type {}, but receives strings", position, declared);
  return node.set_output(position, type, shape);
}

Status CopyKernel::prepare(const Node& node) {
  steps_.clear();
  outputs_ = 0;
  return plan(node);
}

Status CopyKernel::add_output(const Node& node, TfLiteType type, const Shape& shape) {
  cell_bytes_ = cell_bytes(type);
  zero_ = {};
  if ((kIntegerTypes | kPackedTypes).contains(type)) {
    const int64_t zero_point = node.output(outputs_).raw().params.zero_point;
    std::memcpy(zero_.data(), &zero_point, cell_bytes_);
  }
  return set_moved_output(node, outputs_++, type, shape);
}

void CopyKernel::add_copy(int source, const View& from, const View& to) {
  if (to.extents.size() == 0) return;
  steps_.push_back({outputs_ - 1, source, StridedCopy(cell_bytes_, from, to)});
}

Status CopyKernel::eval(const Node& node) {
  int source = kZero;
  const std::byte* from = zero();
  auto step = steps_.begin();
  for (int position = 0; position < outputs_; ++position) {
    const Tensor output = node.output(position);
    std::byte* to = output_cells_.open(output);
    for (; step != steps_.end() && step->output == position; ++step) {
      if (step->source >= 0 && step->source != source) {
        source = step->source;
        from = input_cells_.read(node.input(source));
      }
      step->copy(step->source >= 0 ? from : step->source == kZero ? zero() : to, to);
    }
    TWITE_TRY(output_cells_.store(output));
  }
  return {};
}

}  // namespace twite::ops
