#include "ops/elementwise/binary.h"

namespace twite::ops {

Status Binary::prepare_shapes(const Node& node, TfLiteType type) {
  const Tensor a = node.input(0);
  const Tensor b = node.input(1);
  TWITE_REQUIRE(a.type() == b.type() || (holds_levels(a) && holds_levels(b)),
                "the inputs have different types, {} and {}", a.type(), b.type());
  TWITE_ASSIGN(const Shape shape, broadcast(a.shape(), b.shape()));
  TWITE_TRY(node.set_output(0, type, shape));
  cursors_ = {BroadcastCursor(a.shape(), shape), BroadcastCursor(b.shape(), shape)};
  return {};
}

Status Binary::prepare_decoders(const Node& node, bool levels) {
  const TfLiteType type = node.input(0).type();
  TWITE_TRY(levels ? Status() : node.input(1).expect_type({type}, "the second input"));
  computed_ = levels ? kTfLiteFloat32 : computed_type(type, loops_.types);
  TWITE_REQUIRE(loops_.types.contains(computed_), "the {} inputs must be quantized", type);
  decoders_.fill(Decoder(type, computed_));
  if (!levels) return {};
  TWITE_ASSIGN(decoders_[0], Decoder::of_levels(node.input(0), "the first input"));
  TWITE_ASSIGN(decoders_[1], Decoder::of_levels(node.input(1), "the second input"));
  return {};
}

Status Binary::eval(const Node& node) {
  const Tensor output = node.output();
  const int64_t count = output.size();
  std::array<Chunk, 2> lined_up;
  std::array<Chunk, 2> decoded;
  for (BroadcastCursor& cursor : cursors_) cursor.rewind();
  for (int64_t first = 0; first < count; first += kChunkLength) {
    const int64_t length = std::min(kChunkLength, count - first);
    const auto operand = [&](int i) {
      const void* stored = cursors_[i].read(node.input(i), length, lined_up[i]);
      return decoders_[i](stored, length, decoded[i].data());
    };
    void* out = element_at(output.bytes(), output.type(), first);
    TWITE_TRY(combine(operand(0), operand(1), length, out));
  }
  return {};
}

}  // namespace twite::ops
