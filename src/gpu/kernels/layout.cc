// Kernels that only move data. Levels are copied as they are, whatever the zero points.

#include <algorithm>
#include <utility>

#include "gpu/kernels/epilogue.h"
#include "gpu/kernels/kernels.h"

namespace twite::gpu {
namespace {

// LOCATE turns `rest`, an element of the result, into `at`, an element of the source.
constexpr const char* kView = R"(
  int pixel = first_pixel, slice = first_slice;
#if MOVES_VECTORS
  int rest = pixel * p.channels + slice * 4;
  LOCATE
  vec4 value = load_source(at / 4);
#else
  float lanes[4];
#pragma unroll
  for (int lane = 0; lane < 4; ++lane) {
    int rest = pixel * p.channels + min(slice * 4 + lane, p.channels - 1);
    LOCATE
    lanes[lane] = SOURCE_ELEMENT(at);
  }
  vec4 value = make4(lanes[0], lanes[1], lanes[2], lanes[3]);
#endif
  FINISH
)";

// Sets `value` to four channels of a pixel of the source, from any channel on, with `fill` in the
// lanes that lie outside it.
constexpr const char* kUnalignedRead = R"(
#define SOURCE_SLICE(pixel, slice) \
  load_source((pixel) * p.source_slices + clamp(slice, 0, p.source_slices - 1))
#define READ_UNALIGNED(pixel, channel, fill) { \
  int skew = (channel) & 3; \
  value = SOURCE_SLICE(pixel, (channel) >> 2); \
  if (skew != 0) { \
    vec4 next = SOURCE_SLICE(pixel, ((channel) >> 2) + 1); \
    value = skew == 1   ? make4(value.y, value.z, value.w, next.x) \
            : skew == 2 ? make4(value.z, value.w, next.x, next.y) \
                        : make4(value.w, next.x, next.y, next.z); \
  } \
  value = choose(lanes_below(p.source_channels - (channel)), value + p.shift, fill); \
  value = choose(lanes_below(-(channel)), fill, value); \
}
)";

// LOCATE turns `rest`, a pixel of the result, into `at` and `is_inside`.
constexpr const char* kPad = R"(
  int pixel = first_pixel, slice = first_slice, rest = pixel;
  LOCATE
  vec4 value = splat(p.fill);
  if (is_inside) READ_UNALIGNED(at, slice * 4 - p.channels_before, splat(p.fill))
  FINISH
)";

// Parts are written in order, so a part that starts inside a vector keeps the lanes before it.
constexpr const char* kConcatPart = R"(
  int pixel = first_pixel / p.run * p.target_run + first_pixel % p.run + p.pixels_before;
  int slice = first_slice + p.channels_before / 4;
  int at = pixel * p.slices + slice, channel = slice * 4 - p.channels_before;
  vec4 value;
  READ_UNALIGNED(first_pixel, channel, ZERO)
  if (channel < 0) value = choose(lanes_below(-channel), load_target(at), value);
  store_target(at, value);
)";

// What turns the stored levels of one into the other's. No shift is negative zero, which alone
// leaves every float as it is.
float shift_between(const ir::Value& from, const ir::Value& to) {
  return -(zero_point_of(to) - zero_point_of(from));
}

// The same elements in the same order, along as few axes as possible, but at least one.
View merged(const View& view) {
  View result{view.offset};
  for (int axis = 0; axis < view.extents.rank(); ++axis) {
    if (view.extents[axis] == 1) continue;
    if (result.extents.rank() > 0 &&
        result.strides.back() == view.strides[axis] * view.extents[axis]) {
      result.extents.back() *= view.extents[axis];
      result.strides.back() = view.strides[axis];
    } else {
      result.extents.push_back(view.extents[axis]);
      result.strides.push_back(view.strides[axis]);
    }
  }
  return result.extents.rank() > 0 ? result : View{view.offset, {1}, {1}};
}

bool keeps_vectors_whole(const View& view, const ir::Value& from, const ir::Value& to) {
  const auto is_whole = [](int64_t count) { return count % kLanes == 0; };
  return is_whole(from.channels()) && is_whole(to.channels()) && is_whole(view.offset) &&
         is_whole(view.extents.back()) && view.strides.back() == 1 &&
         std::all_of(view.strides.begin(), view.strides.end() - 1, is_whole);
}

bool is_stored_alike(const View& view, const ir::Value& from, const ir::Value& to) {
  const bool is_dense = view.offset == 0 && view.strides == Shape{1};
  return is_dense && zero_point_of(from) == zero_point_of(to) &&
         (from.channels() == to.channels() || keeps_vectors_whole(view, from, to));
}

std::string view_locator(Kernel& kernel, const View& view) {
  std::string text = format("int at = {};", kernel.integer(view.offset));
  for (int axis = view.extents.rank() - 1; axis > 0; --axis) {
    const std::string extent = kernel.integer(view.extents[axis]);
    text += format(" at += rest % {} * {}; rest /= {};", extent, kernel.integer(view.strides[axis]),
                   extent);
  }
  return text + format(" at += rest * {};", kernel.integer(view.strides[0]));
}

std::string pad_locator(Kernel& kernel, const Shape& inner, const Shape& outer,
                        const Shape& before) {
  std::string text = "int at = 0, position; bool is_inside = true;";
  for (int axis = outer.rank() - 2; axis >= 0; --axis) {
    const std::string extent = kernel.integer(outer[axis]);
    text += format(" position = rest % {} - {}; rest /= {};", extent, kernel.integer(before[axis]),
                   extent);
    text += format(" is_inside = is_inside && position >= 0 && position < {};",
                   kernel.integer(inner[axis]));
    text += format(" at += position * {};", kernel.integer(inner.size(axis + 1, inner.rank() - 1)));
  }
  return text;
}

void read_unaligned(PlanBuilder& builder, Kernel& kernel, ir::ValueId from, const ir::Value& to) {
  builder.read_source(kernel, from);
  kernel.include(kUnalignedRead);
  kernel.set_real("shift", shift_between(builder[from], to));
}

}  // namespace

void add_view(PlanBuilder& builder, const Chain& chain) {
  const ir::Node& node = *chain.front();
  const ir::Value& input = builder[node.inputs[0]];
  const ir::Value& output = builder[node.output()];
  const View view = merged(node.as<ir::Copy>()->view);
  if (is_stored_alike(view, input, output)) return builder.share(node.output(), node.inputs[0]);

  Kernel kernel{kView, grid_of(output)};
  builder.read_elements(kernel, node.inputs[0]);
  kernel.define_flag("MOVES_VECTORS", keeps_vectors_whole(view, input, output));
  kernel.define("LOCATE", view_locator(kernel, view));
  Epilogue epilogue(builder, kernel);
  epilogue.combine("+", shift_between(input, output));
  epilogue.complete(chain);
}

void add_pad(PlanBuilder& builder, const Chain& chain) {
  const ir::Node& node = *chain.front();
  const ir::Pad& pad = *node.as<ir::Pad>();
  const ir::Value& output = builder[node.output()];
  Kernel kernel{kPad, grid_of(output)};
  read_unaligned(builder, kernel, node.inputs[0], output);
  kernel.set("channels_before", pad.before.back());
  kernel.set_real("fill", element_of(pad.fill.data(), output.type, 0) - zero_point_of(output));
  kernel.define("LOCATE",
                pad_locator(kernel, builder[node.inputs[0]].shape, output.shape, pad.before));
  Epilogue(builder, kernel).complete(chain);
}

void add_concat(PlanBuilder& builder, const Chain& chain) {
  const ir::Node& node = *chain.front();
  const ir::Value& output = builder[node.output()];
  const int axis = node.as<ir::Concat>()->axis;
  const int channel_axis = output.shape.rank() - 1;
  int64_t pixels_before = 0;
  int64_t channels_before = 0;
  for (const ir::ValueId id : node.inputs) {
    const ir::Value& part = builder[id];
    const int64_t run = part.shape.size(axis, channel_axis);
    Kernel kernel{kConcatPart,
                  {part.pixels(), slices_of(channels_before % kLanes + part.channels())}};
    read_unaligned(builder, kernel, id, output);
    kernel.write("target", builder.storage_of(node.output()));
    kernel.set("slices", slices_of(output.channels()));
    kernel.set("run", run);
    kernel.set("target_run", output.shape.size(axis, channel_axis));
    kernel.set("pixels_before", pixels_before);
    kernel.set("channels_before", channels_before);
    builder.add(std::move(kernel), chain);
    if (axis == channel_axis) {
      channels_before += part.channels();
    } else {
      pixels_before += run;
    }
  }
}

}  // namespace twite::gpu
