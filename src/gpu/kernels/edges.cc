// Conversions between a tensor as the host holds it and a value as kernels do.

#include <utility>

#include "gpu/kernels/epilogue.h"
#include "gpu/kernels/kernels.h"

namespace twite::gpu {
namespace {

constexpr const char* kUnpack = R"(
  int pixel = first_pixel, slice = first_slice;
  float lanes[4];
#pragma unroll
  for (int lane = 0; lane < 4; ++lane) {
    int i = pixel * p.channels + min(slice * 4 + lane, p.channels - 1);
#if IS_BYTES
    int bits = to_int(load_dense(i / 4) >> to_word(i % 4 * 8)) & 255;
    lanes[lane] = to_float((bits ^ p.sign_bit) - p.sign_bit) - p.zero_point;
#else
    lanes[lane] = float_from_bits(load_dense(i));
#endif
  }
  vec4 value = make4(lanes[0], lanes[1], lanes[2], lanes[3]);
  FINISH
)";

// In each of these a thread writes one word.
constexpr const char* kPackFloats = R"(
  store_dense(first_pixel, bits_of_float(SOURCE_ELEMENT(first_pixel)));
)";

constexpr const char* kPackBytes = R"(
  uint word = 0u;
#pragma unroll
  for (int lane = 0; lane < 4; ++lane) {
    int i = min(first_pixel * 4 + lane, p.elements - 1);
    word |= to_word(to_int(SOURCE_ELEMENT(i) + p.zero_point) & 255) << to_word(lane * 8);
  }
  store_dense(first_pixel, word);
)";

// Indices are small and not negative, so the upper word of an int64 is zero.
constexpr const char* kPackIndices = R"(
  int index = to_int(SOURCE_ELEMENT(first_pixel / p.element_words));
  store_dense(first_pixel, to_word(first_pixel % p.element_words == 0 ? index : 0));
)";

int64_t words_of(const ir::Value& value) { return divide_up(value.bytes(), sizeof(uint32_t)); }

// Adds the edge, and gives its buffer unless that is the value's own.
std::optional<Storage> add_edge(PlanBuilder& builder, ir::ValueId id, std::vector<Edge>& edges) {
  const ir::Value& value = builder[id];
  const Storage own = builder.storage_of(id);
  const bool is_dense = value.type == ElementType::kFloat32 && own.format == Format::kFloat4 &&
                        value.channels() % kLanes == 0;
  const Storage dense = is_dense ? own : builder.add_buffer(Format::kWord, words_of(value));
  edges.push_back({value.binding, dense.buffer, static_cast<size_t>(value.bytes())});
  return is_dense ? std::nullopt : std::optional(dense);
}

}  // namespace

void add_input(PlanBuilder& builder, ir::ValueId id) {
  const std::optional<Storage> dense = add_edge(builder, id, builder.plan().inputs);
  if (!dense) return;
  const ir::Value& value = builder[id];
  Kernel kernel{.body = kUnpack, .grid = grid_of(value), .name = "input"};
  kernel.read("dense", *dense);
  kernel.define_flag("IS_BYTES", value.is_bytes());
  kernel.set("sign_bit", value.type == ElementType::kInt8 ? 128 : 0);
  kernel.set_real("zero_point", zero_point_of(value));
  Epilogue(builder, kernel).store(id);
  builder.add(std::move(kernel), {});
}

void add_output(PlanBuilder& builder, ir::ValueId id) {
  const std::optional<Storage> dense = add_edge(builder, id, builder.plan().outputs);
  if (!dense) return;
  const ir::Value& value = builder[id];
  const char* body = value.type == ElementType::kFloat32 ? kPackFloats
                     : value.is_bytes()                  ? kPackBytes
                                                         : kPackIndices;
  Kernel kernel{.body = body, .grid = {words_of(value)}, .name = "output"};
  builder.read_elements(kernel, id);
  kernel.write("dense", *dense);
  kernel.set("elements", value.shape.size());
  kernel.set("element_words", words_of(value) / value.shape.size());
  kernel.set_real("zero_point", zero_point_of(value));
  builder.add(std::move(kernel), {});
}

}  // namespace twite::gpu
