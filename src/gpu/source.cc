// Kernels are written once, in what OpenCL C and GLSL have in common, plus the names that a prelude
// defines for each. No number converts implicitly, and `%` never has a negative operand.
// Given a NaN, `larger` and `smaller` give their second argument, as on the CPU.

#include "gpu/source.h"

#include "base/format.h"

namespace twite::gpu {
namespace {

constexpr const char* kOpenClPrelude = R"(
typedef float4 vec4;
#define make4(a, b, c, d) ((float4)(a, b, c, d))
#define splat(a) ((float4)(a))
#define to_float(a) ((float)(a))
#define to_int(a) ((int)(a))
#define to_word(a) ((uint)(a))
#define float_from_bits(a) as_float(a)
#define bits_of_float(a) as_uint(a)
#define less(a, b) ((a) < (b))
#define choose(mask, a, b) select(b, a, mask)
#define larger(a, b) choose(less(b, a), a, b)
#define smaller(a, b) choose(less(a, b), a, b)
#define is_nan(a) isnan(a)
#define magnitude(a) fabs(a)
#define round_even(a) rint(a)
#define sync() barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP_INDEX to_int(get_group_id(0))
#define THREAD_INDEX to_int(get_local_id(0))
#if SUMS_IN_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half4 sum4;
#define to_sum(a) convert_half4(a)
#define from_sum(a) convert_float4(a)
#endif
)";

constexpr const char* kOpenGlPrelude = R"(
precision highp float;
precision highp int;
layout(local_size_x = GROUP) in;
#define make4(a, b, c, d) vec4(a, b, c, d)
#define splat(a) vec4(a)
#define to_float(a) float(a)
#define to_int(a) int(a)
#define to_word(a) uint(a)
#define float_from_bits(a) uintBitsToFloat(a)
#define bits_of_float(a) floatBitsToUint(a)
#define less(a, b) lessThan(a, b)
#define choose(mask, a, b) mix(b, a, mask)
#define magnitude(a) abs(a)
#define round_even(a) roundEven(a)
#define rsqrt(a) inversesqrt(a)
#define sync() { memoryBarrierShared(); barrier(); }
#define GROUP_INDEX int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define THREAD_INDEX int(gl_LocalInvocationID.x)
vec4 from_halves(uvec2 a) { return vec4(unpackHalf2x16(a.x), unpackHalf2x16(a.y)); }
uvec2 to_halves(vec4 a) { return uvec2(packHalf2x16(a.xy), packHalf2x16(a.zw)); }
vec4 from_bytes(uint a) { return vec4((uvec4(a) >> uvec4(0u, 8u, 16u, 24u)) & 255u); }
// The compiler may assume that no float is NaN, but not that no bits are.
bvec4 are_unordered(vec4 a, vec4 b) {
  return greaterThan(max(floatBitsToUint(a) << 1, floatBitsToUint(b) << 1), uvec4(0xFF000000u));
}
#define is_nan(a) are_unordered(a, a)
vec4 larger(vec4 a, vec4 b) { return mix(max(a, b), b, are_unordered(a, b)); }
vec4 smaller(vec4 a, vec4 b) { return mix(min(a, b), b, are_unordered(a, b)); }
#if TEAM > 1
shared vec4 partials[GROUP * PIXELS * SLICES];
#endif
)";

constexpr const char* kCommonPrelude = R"(
#if !SUMS_IN_HALF
#define sum4 vec4
#define to_sum(a) (a)
#define from_sum(a) (a)
#endif
#define ZERO splat(0.0f)
#define plus(a, b) ((a) + (b))
vec4 larger_or_nan(vec4 a, vec4 b) { return choose(is_nan(a), a, larger(a, b)); }
vec4 smaller_or_nan(vec4 a, vec4 b) { return choose(is_nan(a), a, smaller(a, b)); }
#define lanes_below(count) less(make4(0.0f, 1.0f, 2.0f, 3.0f), splat(to_float(count)))

// The thread that is member `m` of this one's team.
#define THREAD_OF(m) (THREAD_INDEX + ((m) - member) * MEMBER_STRIDE)

// Gives every member of a team the combination of all their values.
#if TEAM > 1
#define COMBINE(value, operation) { \
  partials[THREAD_INDEX] = value; \
  sync(); \
  value = partials[THREAD_OF(0)]; \
  for (int m = 1; m < TEAM; ++m) value = operation(value, partials[THREAD_OF(m)]); \
  sync(); \
}
#else
#define COMBINE(value, operation)
#endif
)";

// Finds the thread's tile. Neighbouring threads take a band of neighbouring slices, then the same
// band of the next pixels. Teams beyond the last tile repeat it, since all must reach a barrier.
constexpr const char* kPrologue = R"(
  int member = THREAD_INDEX / MEMBER_STRIDE % TEAM;
  int tile = GROUP_INDEX * (GROUP / TEAM) +
             (MEMBER_STRIDE == 1 ? THREAD_INDEX / TEAM : THREAD_INDEX % MEMBER_STRIDE);
  bool is_needed = tile < p.tiles;
#if TEAM == 1
  if (!is_needed) return;
#endif
  tile = min(tile, p.tiles - 1);
  int band = tile / p.band_width / p.pixel_tiles;
  int first_pixel = tile / p.band_width % p.pixel_tiles * PIXELS;
  int first_slice = band % p.bands * p.band_width + tile % p.band_width;
  int batch = band / p.bands;
)";

// How a language spells one format. In the patterns, {} is the buffer.
struct Spelling {
  const char* type;
  const char* load;
  const char* store;
};

Spelling opencl_spelling(Format format) {
  if (format == Format::kHalf4) return {"half", "vloada_half4(i, {})", "vstorea_half4(v, i, {})"};
  if (format == Format::kByte4) return {"uchar4", "convert_float4({}[i])", nullptr};
  return {format == Format::kWord ? "uint" : "float4", "{}[i]", "{}[i] = v"};
}

Spelling opengl_spelling(Format format) {
  if (format == Format::kHalf4) return {"uvec2", "from_halves({}[i])", "{}[i] = to_halves(v)"};
  if (format == Format::kByte4) return {"uint", "from_bytes({}[i])", nullptr};
  return {format == Format::kWord ? "uint" : "vec4", "{}[i]", "{}[i] = v"};
}

std::string accessors(const Binding& binding, const Spelling& spelling) {
  const std::string& name = binding.name;
  std::string text = format("#define load_{}(i) {}\n", name, format(spelling.load, name));
  if (!binding.is_written) return text;
  return text + format("#define store_{}(i, v) {}\n", name, format(spelling.store, name));
}

std::string fields_of(const Kernel& kernel) {
  std::string fields;
  for (const Parameter& parameter : kernel.parameters) {
    fields += format("  {} {};\n", parameter.is_real ? "float" : "int", parameter.name);
  }
  return fields;
}

// Both of these end inside the entry point.
std::string opencl_opening(const Kernel& kernel) {
  std::string text = "typedef struct {\n" + fields_of(kernel) + "} Parameters;\n";
  std::string arguments;
  for (const Binding& binding : kernel.bindings) {
    const Spelling spelling = opencl_spelling(binding.storage.format);
    text += accessors(binding, spelling);
    arguments += format("__global {}{}* restrict {}, ", binding.is_written ? "" : "const ",
                        spelling.type, binding.name);
  }
  return text + "__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))\nvoid run(" +
         arguments +
         "Parameters p) {\n#if TEAM > 1\n  __local vec4 partials[GROUP * PIXELS * "
         "SLICES];\n#endif\n";
}

std::string opengl_opening(const Kernel& kernel) {
  std::string text =
      "layout(std140, binding = 0) uniform Parameters {\n" + fields_of(kernel) + "} p;\n";
  for (size_t i = 0; i < kernel.bindings.size(); ++i) {
    const Binding& binding = kernel.bindings[i];
    const Spelling spelling = opengl_spelling(binding.storage.format);
    text += accessors(binding, spelling);
    text += format("layout(std430, binding = {}) restrict {}buffer Buffer{} { {} {}[]; };\n", i,
                   binding.is_written ? "" : "readonly ", i, spelling.type, binding.name);
  }
  return text + "void main() {\n";
}

// A narrow band lets the threads of a group share a product's weights as well as its inputs.
int64_t band_width(const Kernel& kernel, int64_t slice_tiles) {
  if (kernel.family != Family::kProduct) return slice_tiles;
  for (int64_t width = 16; width >= 4; --width) {
    if (slice_tiles % width == 0) return width;
  }
  return slice_tiles;
}

std::string tiling_macros(const Kernel& kernel, const Tiling& tiling) {
  const Tile& tile = tiling.tile;
  const bool members_are_adjacent = tile.team == 1 || kernel.family == Family::kChannels;
  return format(
      "#define PIXELS {}\n#define SLICES {}\n#define TEAM {}\n#define MEMBER_STRIDE {}\n"
      "#define GROUP {}\n#define SUMS_IN_HALF {}\n",
      tile.pixels, tile.slices, tile.team, members_are_adjacent ? 1 : tiling.group_size / tile.team,
      tiling.group_size, kernel.sums_in_half ? 1 : 0);
}

}  // namespace

Source write_source(const Kernel& kernel, const Tiling& tiling, GpuBackend backend) {
  const Grid count = in_tiles(kernel.grid, tiling.tile);
  const int64_t tiles = count.pixels * count.slices * count.batches;
  const int64_t width = band_width(kernel, count.slices);
  Kernel tiled = kernel;
  tiled.set("pixels", kernel.grid.pixels);
  tiled.set("tiles", tiles);
  tiled.set("pixel_tiles", count.pixels);
  tiled.set("slice_tiles", count.slices);
  tiled.set("band_width", width);
  tiled.set("bands", count.slices / width);

  const bool is_opencl = backend == GpuBackend::kOpenCl;
  Source source{.groups = divide_up(tiles, tiling.group_size / tiling.tile.team)};
  source.text.append(is_opencl ? "" : "#version 310 es\n")
      .append(tiling_macros(kernel, tiling))
      .append(is_opencl ? kOpenClPrelude : kOpenGlPrelude)
      .append(kCommonPrelude)
      .append(kernel.definitions)
      .append(is_opencl ? opencl_opening(tiled) : opengl_opening(tiled))
      .append(kPrologue)
      .append(kernel.body)
      .append("}\n");
  for (const Parameter& parameter : tiled.parameters) source.parameters.push_back(parameter.bits);
  return source;
}

}  // namespace twite::gpu
