// Convolutions and matrix products. A thread keeps a tile of PIXELS by SLICES vectors in registers.

#include <algorithm>
#include <utility>

#include "gpu/kernels/epilogue.h"
#include "gpu/kernels/kernels.h"
#include "gpu/kernels/window.h"

namespace twite::gpu {
namespace {

// A tile that reaches beyond the result repeats the last pixel or slice, and does not store it. The
// slices of a tile lie apart, so that neighbouring threads read neighbouring weights.
constexpr const char* kOpenTile = R"(
  sum4 sums[PIXELS * SLICES];
  int slices[SLICES];
  int starts[PIXELS];  // The input of each pixel for the present tap; negative in the padding.
#if HAS_WINDOW
  int images[PIXELS], tops[PIXELS], lefts[PIXELS];
#endif
#pragma unroll
  for (int i = 0; i < PIXELS * SLICES; ++i) sums[i] = to_sum(ZERO);
#pragma unroll
  for (int s = 0; s < SLICES; ++s) slices[s] = min(first_slice + s * p.slice_tiles, p.slices - 1);
#pragma unroll
  for (int r = 0; r < PIXELS; ++r) {
    int pixel = batch * p.pixels + min(first_pixel + r, p.pixels - 1);
    starts[r] = pixel * p.source_slices;
#if HAS_WINDOW
    images[r] = IMAGE_OF(pixel);
    tops[r] = TOP_OF(pixel);
    lefts[r] = LEFT_OF(pixel);
#endif
  }

#if HAS_WINDOW
#define INPUT(r, k) to_sum(starts[r] < 0 ? ZERO : load_source(starts[r] + (k)))
  int tap_y = 0, tap_x = 0;  // Counted, because GPUs have no instruction that divides integers.
  for (int tap = 0; tap < p.taps_y * p.taps_x; ++tap) {
    int down = tap_y * p.dilation_y, across = tap_x * p.dilation_x;
    if (++tap_x == p.taps_x) { tap_x = 0; ++tap_y; }
#pragma unroll
    for (int r = 0; r < PIXELS; ++r) {
      int y = tops[r] + down, x = lefts[r] + across;
      starts[r] = IS_INSIDE(y, x) ? PIXEL_AT(images[r], y, x) * p.source_slices : -1;
    }
#else
#define INPUT(r, k) to_sum(load_source(starts[r] + (k)))
  {
    int tap = 0;
#endif
)";

// WEIGHTS(i) is row `i` of the 4x4 block between input slice `k` and output slice `slices[s]`, or
// its column if transposed.
constexpr const char* kMultiplyTap = R"(
    for (int k = member; k < p.source_slices; k += TEAM) {
      sum4 inputs[PIXELS];
#pragma unroll
      for (int r = 0; r < PIXELS; ++r) inputs[r] = INPUT(r, k);
#pragma unroll
      for (int s = 0; s < SLICES; ++s) {
        sum4 w0 = to_sum(WEIGHTS(0)), w1 = to_sum(WEIGHTS(1));
        sum4 w2 = to_sum(WEIGHTS(2)), w3 = to_sum(WEIGHTS(3));
#pragma unroll
        for (int r = 0; r < PIXELS; ++r) {
          sum4 a = inputs[r], sum = sums[r * SLICES + s];
#if IS_TRANSPOSED
          sum.x += dot(a, w0); sum.y += dot(a, w1); sum.z += dot(a, w2); sum.w += dot(a, w3);
#else
          sum += a.x * w0; sum += a.y * w1; sum += a.z * w2; sum += a.w * w3;
#endif
          sums[r * SLICES + s] = sum;
        }
      }
    }
)";

constexpr const char* kDepthwiseTap = R"(
    sum4 w = to_sum(load_weights(tap * p.slices + slices[0]));
#pragma unroll
    for (int r = 0; r < PIXELS; ++r) sums[r] += INPUT(r, slices[0]) * w;
)";

// The members of a team share out the vectors of its tile, to add up and to store.
constexpr const char* kCloseTile = R"(
  }

#if TEAM > 1
#pragma unroll
  for (int i = 0; i < PIXELS * SLICES; ++i) partials[i * GROUP + THREAD_INDEX] = from_sum(sums[i]);
  sync();
  for (int i = member; i < PIXELS * SLICES; i += TEAM) {
    vec4 value = ZERO;
    for (int m = 0; m < TEAM; ++m) value += partials[i * GROUP + THREAD_OF(m)];
#else
#pragma unroll
  for (int i = 0; i < PIXELS * SLICES; ++i) {
    vec4 value = from_sum(sums[i]);
#endif
    int row = first_pixel + i / SLICES;
    int pixel = batch * p.pixels + row, slice = first_slice + i % SLICES * p.slice_tiles;
    if (is_needed && row < p.pixels && slice < p.slices) FINISH
  }
)";

constexpr const char* kFilterRow =
    "load_weights(((tap * p.source_slices + k) * 4 + i) * p.slices + slices[s])";
constexpr const char* kMatrixRow = R"((k * 4 + i < p.source_channels
    ? load_weights((batch * p.source_channels + k * 4 + i) * p.slices + slices[s]) : ZERO))";
constexpr const char* kMatrixColumn = R"(load_weights(
    (batch * p.channels + min(slices[s] * 4 + i, p.channels - 1)) * p.source_slices + k))";

Kernel tiled_kernel(PlanBuilder& builder, const ir::Node& node, Family family, bool has_window,
                    bool multiplies_floats) {
  const char* tap = family == Family::kDepthwise ? kDepthwiseTap : kMultiplyTap;
  Kernel kernel{format("{}{}{}", kOpenTile, tap, kCloseTile), grid_of(builder[node.output()]),
                family};
  // Sums of levels are far too large for float16.
  kernel.sums_in_half = multiplies_floats && builder.settings().precision == GpuPrecision::kFloat16;
  if (family == Family::kProduct) kernel.depth = slices_of(builder[node.inputs[0]].channels());
  kernel.define_flag("HAS_WINDOW", has_window);
  builder.read_source(kernel, node.inputs[0]);
  return kernel;
}

// What turns a channel's stored weight into its level, less the zero point.
float zero_point_of(const ir::Filter& filter, int channel) {
  return filter.quantization.empty() ? 0
                                     : static_cast<float>(filter.quantization[channel].zero_point);
}

// What makes its bytes unsigned.
float byte_offset_of(const ir::Filter& filter) {
  return filter.type == ElementType::kInt8 ? 128 : 0;
}

// As the matrix [taps, inputs, outputs], with the last two axes padded to whole vectors.
Constant pack_filter(const ir::Filter& filter, const std::byte* stored, Format format) {
  constexpr int kBlock = 16;  // Output channels that are moved together, for the cache's sake.
  const int64_t taps = int64_t{filter.height} * filter.width;
  const int64_t inputs = round_up(filter.inputs, kLanes);
  const int64_t outputs = round_up(filter.outputs, kLanes);
  std::vector<float> offsets(filter.outputs);
  for (int c = 0; c < filter.outputs; ++c) {
    offsets[c] = format == Format::kByte4 ? byte_offset_of(filter) : -zero_point_of(filter, c);
  }
  Constant matrix(format, taps * inputs * outputs / kLanes);
  for (int first = 0; first < filter.outputs; first += kBlock) {
    const int end = std::min(first + kBlock, filter.outputs);
    for (int64_t tap = 0; tap < taps; ++tap) {
      for (int64_t i = 0; i < filter.inputs; ++i) {
        for (int c = first; c < end; ++c) {
          const int64_t from = (c * taps + tap) * filter.inputs + i;
          matrix.set((tap * inputs + i) * outputs + c,
                     element_of(stored, filter.type, from) + offsets[c]);
        }
      }
    }
  }
  return matrix;
}

bool has_one_zero_point(const ir::Filter& filter) {
  return std::all_of(filter.quantization.begin(), filter.quantization.end(),
                     [&](const Quantization& channel) {
                       return channel.zero_point == filter.quantization[0].zero_point;
                     });
}

void read_filter(PlanBuilder& builder, Kernel& kernel, const ir::Filter& filter) {
  const bool is_compact = builder.settings().compact_weights &&
                          filter.type != ElementType::kFloat32 && has_one_zero_point(filter);
  const Format format = is_compact ? Format::kByte4 : builder.real_format();
  kernel.read("weights", builder.add_constant(pack_filter(filter, builder.weights(), format)));
  kernel.define_flag("IS_TRANSPOSED", false);
  if (!is_compact) return kernel.define("WEIGHTS(i)", kFilterRow);
  const std::string zero = kernel.real(zero_point_of(filter, 0) + byte_offset_of(filter));
  kernel.define("WEIGHTS(i)", twite::format("({} - {})", kFilterRow, zero));
}

// As [taps, channels].
Constant pack_depthwise(const ir::Filter& filter, const std::byte* stored, Format format) {
  const int64_t taps = int64_t{filter.height} * filter.width;
  Constant weights(format, taps * slices_of(filter.inputs));
  for (int64_t tap = 0; tap < taps; ++tap) {
    for (int c = 0; c < filter.inputs; ++c) {
      const float level = element_of(stored, filter.type, tap * filter.inputs + c);
      weights.set(tap * round_up(filter.inputs, kLanes) + c, level - zero_point_of(filter, c));
    }
  }
  return weights;
}

// Levels are summed as they are and scaled afterwards, as on the CPU. Results then differ from the
// CPU's only where a sum passes 2^24.
void complete_filtering(PlanBuilder& builder, Kernel& kernel, const Chain& chain,
                        const ir::Filter& filter) {
  const ir::Node& node = *chain.front();
  const ir::Value& input = builder[node.inputs[0]];
  const ir::Value& output = builder[node.output()];
  kernel.info.multiply_adds = output.pixels() * filter.size();
  std::vector<float> scales;
  for (const Quantization& weights : filter.quantization) {
    scales.push_back(input.is_bytes() ? product_multiplier(input.quantization.scale, weights.scale,
                                                           output.quantization.scale)
                                      : weights.scale);
  }
  Epilogue epilogue(builder, kernel);
  if (input.is_bytes()) {
    const std::vector<float> bias(filter.integer_bias.begin(), filter.integer_bias.end());
    epilogue.combine("+", bias, "*", scales);
  } else if (!scales.empty()) {
    epilogue.combine("*", scales, "+", filter.real_bias);
  } else {
    epilogue.combine("+", filter.real_bias);
  }
  epilogue.finish(node);
  epilogue.complete(chain);
}

}  // namespace

void add_convolution(PlanBuilder& builder, const Chain& chain) {
  const ir::Conv& conv = *chain.front()->as<ir::Conv>();
  Kernel kernel = tiled_kernel(builder, *chain.front(), Family::kProduct, !conv.is_pointwise(),
                               conv.filter->type == ElementType::kFloat32);
  if (!conv.is_pointwise()) pass_windows(kernel, conv.rows, conv.columns);
  read_filter(builder, kernel, *conv.filter);
  complete_filtering(builder, kernel, chain, *conv.filter);
}

void add_depthwise(PlanBuilder& builder, const Chain& chain) {
  const ir::Depthwise& depthwise = *chain.front()->as<ir::Depthwise>();
  const ir::Filter& filter = *depthwise.filter;
  Kernel kernel = tiled_kernel(builder, *chain.front(), Family::kDepthwise, true,
                               filter.type == ElementType::kFloat32);
  pass_windows(kernel, depthwise.rows, depthwise.columns);
  kernel.read("weights", builder.add_constant(
                             pack_depthwise(filter, builder.weights(), builder.real_format())));
  complete_filtering(builder, kernel, chain, filter);
}

void add_matmul(PlanBuilder& builder, const Chain& chain) {
  const ir::Node& node = *chain.front();
  const ir::Value& left = builder[node.inputs[0]];
  const ir::Value& right = builder[node.inputs[1]];
  const ir::Value& output = builder[node.output()];
  const bool is_transposed = node.as<ir::MatMul>()->transposed;
  Kernel kernel = tiled_kernel(builder, node, Family::kProduct, false, !left.is_bytes());
  kernel.grid.pixels = output.width();
  kernel.grid.batches = output.pixels() / output.width();
  kernel.info.multiply_adds = output.shape.size() * left.channels();
  kernel.read("weights", builder.storage_of(node.inputs[1]));
  kernel.define_flag("IS_TRANSPOSED", is_transposed);
  kernel.define("WEIGHTS(i)", is_transposed ? kMatrixColumn : kMatrixRow);

  Epilogue epilogue(builder, kernel);
  if (output.is_bytes()) {
    epilogue.combine("*", product_multiplier(left.quantization.scale, right.quantization.scale,
                                             output.quantization.scale));
  }
  epilogue.finish(node);
  epilogue.complete(chain);
}

}  // namespace twite::gpu
