#include <utility>

#include "gpu/kernels/epilogue.h"
#include "gpu/kernels/kernels.h"
#include "gpu/kernels/window.h"

namespace twite::gpu {
namespace {

constexpr const char* kResize = R"(
#define AT(y, x) load_source( \
    PIXEL_AT(IMAGE_OF(pixel), to_int(load_samples(y)), to_int(load_samples(x))) * p.slices + slice)
  int pixel = first_pixel, slice = first_slice;
  int row = 3 * TOP_OF(pixel), column = 3 * (p.outputs_y + LEFT_OF(pixel));
  vec4 value = AT(row, column);
#if !IS_NEAREST
  float across = float_from_bits(load_samples(column + 2));
  vec4 below = AT(row + 1, column);
  value += (AT(row, column + 1) - value) * across;
  below += (AT(row + 1, column + 1) - below) * across;
  value += (below - value) * float_from_bits(load_samples(row + 2));
#endif
  FINISH
)";

// Three words for each output row, then for each column. The host computes them, because a device
// that rounds a position differently would pick another pixel.
Constant samples_of(const ir::Resize& resize) {
  Constant samples(Format::kWord, 3 * (int64_t{resize.rows.output} + resize.columns.output));
  int64_t next = 0;
  for (const Sampling& axis : {resize.rows, resize.columns}) {
    for (int position = 0; position < axis.output; ++position) {
      const Sample sample = axis.at(position);
      samples.put(next++, sample.low);
      samples.put(next++, sample.high);
      samples.put(next++, sample.fraction);
    }
  }
  return samples;
}

}  // namespace

void add_resize(PlanBuilder& builder, const Chain& chain) {
  const ir::Node& node = *chain.front();
  const ir::Resize& resize = *node.as<ir::Resize>();
  const ir::Value& input = builder[node.inputs[0]];
  const ir::Value& output = builder[node.output()];
  Kernel kernel{kResize, grid_of(output)};
  builder.read_source(kernel, node.inputs[0]);
  pass_windows(kernel, {resize.rows.input, resize.rows.output},
               {resize.columns.input, resize.columns.output});
  kernel.read("samples", builder.add_constant(samples_of(resize)));
  kernel.define_flag("IS_NEAREST", resize.rows.nearest);

  Epilogue epilogue(builder, kernel);
  if (input.is_bytes()) {  // Ties go to the even level.
    epilogue.combine("+", zero_point_of(input));
    epilogue.assign("round_even(value)");
    epilogue.combine("+", -zero_point_of(output));
  }
  epilogue.complete(chain);
}

}  // namespace twite::gpu
