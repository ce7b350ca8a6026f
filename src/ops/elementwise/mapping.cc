#include "ops/elementwise/mapping.h"

namespace twite::ops {

Status Mapping::prepare_types(const Node& node, TypeSet direct) {
  const Tensor input = node.input(0);
  TWITE_TRY(node.set_output(0, input.type(), input.shape()));
  TWITE_ASSIGN(codec_, Codec::of(input, node.output(), holds_levels(input), direct));
  TWITE_REQUIRE(direct.contains(codec_.computed), "the {} input must be quantized", input.type());
  return {};
}

Status Mapping::eval(const Node& node) {
  if (has_table()) return look_up(node);
  const Tensor input = node.input(0);
  Chunk buffer;
  for_chunks(input.size(), [&](int64_t first, int64_t length) {
    void* stored = element_at(node.output().bytes(), input.type(), first);
    void* values = codec_.encode.target(stored, buffer.data());
    const void* in = element_at(input.bytes(), input.type(), first);
    apply(codec_.computed, codec_.decode(in, length, buffer.data()), values, length);
    codec_.encode(values, length, stored);
  });
  return {};
}

}  // namespace twite::ops
