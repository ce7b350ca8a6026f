#include "gpu/lowerings.h"

#include "ir/lowering.h"
#include "ops/layout/margins.h"
#include "tensorflow/lite/builtin_ops.h"

namespace twite::gpu {
namespace {

// Bytes go through float32.
Status softmax(ir::NodeLowering& lowering) {
  const ir::Value& input = lowering[lowering.input()];
  if (!input.is_bytes()) return ir::softmax(lowering);
  TWITE_ASSIGN(const ir::Finish finish, lowering.finish());
  const float beta = lowering.node().params<TfLiteSoftmaxParams>().beta;
  TWITE_REQUIRE(beta > 0, "beta is not positive");
  const ir::ValueId logits = lowering.temporary({.shape = input.shape});
  const ir::ValueId shares = lowering.temporary({.shape = input.shape});
  lowering.emit(ir::Unary{ir::kIdentity}, {lowering.input()}, logits);
  lowering.emit(ir::AlongChannels{ir::AlongChannels::Kind::kSoftmax, beta}, {logits}, shares);
  lowering.emit(ir::Unary{ir::kIdentity}, {shares}, lowering.output(), finish);
  return {};
}

// Along each axis in turn, the value between two reversed pieces of itself.
Status mirror_pad(ir::NodeLowering& lowering) {
  const ops::Node& node = lowering.node();
  TWITE_ASSIGN(const ops::Margins margins,
               ops::read_margins(node.input(1), node.input(0).rank(), "the paddings"));
  const int skipped = node.params<TfLiteMirrorPaddingParams>().mode == kTfLiteMirrorPaddingReflect;
  ir::ValueId value = lowering.input();
  Shape shape = lowering[value].shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    std::vector<ir::ValueId> parts;
    const auto add_reversed = [&](int64_t last, int64_t count) {
      if (count == 0) return;
      const ops::View view = ops::View::dense(shape).narrow(axis, last, count, -1);
      parts.push_back(lowering.viewed(value, view.extents, view));
    };
    add_reversed(margins.before[axis] - 1 + skipped, margins.before[axis]);
    parts.push_back(value);
    add_reversed(shape[axis] - 1 - skipped, margins.after[axis]);
    if (parts.size() == 1) continue;
    shape[axis] += margins.before[axis] + margins.after[axis];
    value = lowering.temporary(value, shape);
    lowering.emit(ir::Concat{axis}, parts, value);
  }
  lowering.emit(ir::View{ops::View::dense(shape)}, {value}, lowering.output());
  return {};
}

}  // namespace

ir::Lowering lowering_for(int builtin_code, ir::Lowering usual) {
  if (builtin_code == kTfLiteBuiltinSoftmax) return softmax;
  return builtin_code == kTfLiteBuiltinMirrorPad ? mirror_pad : usual;
}

}  // namespace twite::gpu
