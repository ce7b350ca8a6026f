// Functions of one or two values, and conversions.

#include "ir/lowering.h"
#include "ops/elementwise/unary.h"

namespace twite::ir {
namespace {

bool has_table(const NodeLowering& lowering) { return lowering.kernel<ops::Unary>().has_table(); }

Status emit_table(NodeLowering& lowering) {
  lowering.emit(Lookup{lowering.kernel<ops::Unary>().table()}, {lowering.input()},
                lowering.output());
  return {};
}

Status expect_floats(const NodeLowering& lowering) {
  TWITE_TRY(lowering.node().input(0).expect_type(kFloat32, "the input"));
  return lowering.node().output().expect_type(kFloat32, "the output");
}

Status emit_unary(NodeLowering& lowering, Unary::Kind kind, const Finish& finish = {}) {
  lowering.emit(Unary{kind}, {lowering.input()}, lowering.output(), finish);
  return {};
}

TfLiteFusedActivation activation_of(const ops::Node& node, Binary::Kind kind) {
  if (kind == kAdd) return node.params<TfLiteAddParams>().activation;
  if (kind == kSubtract) return node.params<TfLiteSubParams>().activation;
  if (kind == kMultiply) return node.params<TfLiteMulParams>().activation;
  return kind == kDivide ? node.params<TfLiteDivParams>().activation : kTfLiteActNone;
}

}  // namespace

Status lower_unary(NodeLowering& lowering, Unary::Kind kind, ops::Clamp clamp) {
  if (has_table(lowering)) return emit_table(lowering);
  TWITE_TRY(expect_floats(lowering));
  return emit_unary(lowering, kind, {clamp});
}

Status relu(NodeLowering& lowering) { return lower_unary(lowering, kIdentity, {.min = 0}); }
Status relu6(NodeLowering& lowering) { return lower_unary(lowering, kIdentity, {0, 6}); }
Status relu_n1_to_1(NodeLowering& lowering) { return lower_unary(lowering, kIdentity, {-1, 1}); }
Status relu_0_to_1(NodeLowering& lowering) { return lower_unary(lowering, kIdentity, {0, 1}); }

Status gelu(NodeLowering& lowering) {
  return lower_unary(lowering,
                     lowering.node().params<TfLiteGeluParams>().approximate ? kGeluTanh : kGelu);
}

Status leaky_relu(NodeLowering& lowering) {
  if (has_table(lowering)) return emit_table(lowering);
  TWITE_TRY(expect_floats(lowering));
  const ValueId slope = lowering.constant(lowering.node().params<TfLiteLeakyReluParams>().alpha);
  lowering.emit(Binary{kPrelu}, {lowering.input(), slope}, lowering.output());
  return {};
}

Status square(NodeLowering& lowering) {
  if (has_table(lowering)) return emit_table(lowering);
  TWITE_TRY(expect_floats(lowering));
  lowering.emit(Binary{kMultiply}, {lowering.input(), lowering.input()}, lowering.output());
  return {};
}

Status quantize(NodeLowering& lowering) {
  if (has_table(lowering)) return emit_table(lowering);
  TWITE_TRY(lowering.node().input(0).expect_type(kFloat32, "the input"));
  TWITE_TRY(lowering.node().output().expect_type(kQuantized8, "the output"));
  TWITE_ASSIGN(const Finish finish, lowering.finish());
  return emit_unary(lowering, kIdentity, finish);
}

Status dequantize(NodeLowering& lowering) {
  TWITE_TRY(lowering.node().input(0).expect_type(kQuantized8, "the input"));
  TWITE_TRY(NodeLowering::expect_arithmetic(lowering.node().input(0)));
  TWITE_TRY(lowering.node().output().expect_type(kFloat32, "the output"));
  return emit_unary(lowering, kIdentity);
}

// A cast of bytes with a scale other than 1 is not lowered, so these count as they are stored.
Status cast(NodeLowering& lowering) {
  const Value& input = lowering[lowering.input()];
  TWITE_REQUIRE(input.is_bytes() && lowering.node().output().type() == kTfLiteFloat32,
                "only 8 bits to float32 is tuned");
  const ValueId integers = lowering.temporary({.type = input.type, .shape = input.shape});
  lowering.emit(View{ops::View::dense(input.shape)}, {lowering.input()}, integers);
  lowering.emit(Unary{kIdentity}, {integers}, lowering.output());
  return {};
}

Status lower_binary(NodeLowering& lowering, Binary::Kind kind) {
  const ops::Node& node = lowering.node();
  TWITE_ASSIGN(const Finish finish, lowering.finish(activation_of(node, kind)));
  const Shape shape = node.output().shape();
  std::vector<ValueId> operands;
  for (int i = 0; i < 2; ++i) {
    TWITE_TRY(node.input(i).expect_type({node.output().type()}, "an input"));
    TWITE_TRY(NodeLowering::expect_arithmetic(node.input(i)));
    const bool repeats_simply = repetition_of(node.input(i).shape(), shape).has_value();
    operands.push_back(repeats_simply ? lowering.input(i)
                                      : lowering.broadcast(lowering.input(i), shape));
  }
  lowering.emit(Binary{kind}, operands, lowering.output(), finish);
  return {};
}

}  // namespace twite::ir
