#pragma once

#include <algorithm>
#include <utility>

#include "base/format.h"
#include "gpu/kernel.h"
#include "ir/primitives.h"

namespace twite::gpu {

// The most pixels that one window of a pool covers.
inline int64_t reach_of(const ir::Pool& pool) {
  const auto reach = [](const Window& w) -> int64_t { return std::min(w.taps, w.input); };
  return reach(pool.rows) * reach(pool.columns);
}

// Passes a kernel the windows of its images, with macros that find those of an output pixel.
inline void pass_windows(Kernel& kernel, const Window& rows, const Window& columns) {
  for (const auto& [axis, window] : {std::pair("y", rows), std::pair("x", columns)}) {
    kernel.set(format("inputs_{}", axis), window.input);
    kernel.set(format("outputs_{}", axis), window.output);
    kernel.set(format("taps_{}", axis), window.taps);
    kernel.set(format("stride_{}", axis), window.stride);
    kernel.set(format("dilation_{}", axis), window.dilation);
    kernel.set(format("padding_{}", axis), window.padding);
  }
  kernel.include(R"(
#define IMAGE_OF(pixel) ((pixel) / p.outputs_x / p.outputs_y)
#define TOP_OF(pixel) ((pixel) / p.outputs_x % p.outputs_y * p.stride_y - p.padding_y)
#define LEFT_OF(pixel) ((pixel) % p.outputs_x * p.stride_x - p.padding_x)
#define IS_INSIDE(y, x) ((y) >= 0 && (y) < p.inputs_y && (x) >= 0 && (x) < p.inputs_x)
#define PIXEL_AT(image, y, x) (((image) * p.inputs_y + (y)) * p.inputs_x + (x))
)");
}

}  // namespace twite::gpu
