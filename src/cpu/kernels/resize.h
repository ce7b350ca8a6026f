#pragma once

// The bilinear resize, by the formula of the plain kernel step for step, so that bytes come out the
// same.

#include "cpu/kernels/map.h"
#include "cpu/kernels/shorts.h"

namespace twite::cpu {
namespace {

// Calls `take(x, channel, count, top, bottom)` with the two input rows at each output column, with
// channels in the lanes. Neighbours that share their columns share the loads.
template <class Isa, class Elements, class Take>
TWITE_INLINE void sample_columns(const ResizeArgs& args, Take take) {
  using Floats = typename Isa::Floats;
  const typename Elements::Reader reader(args.format);
  for (int c = 0; c < args.channels; c += Isa::kLanes) {
    const int count = least(args.channels - c, Isa::kLanes);
    const std::byte* upper = args.top + c * Elements::kSize;
    const std::byte* lower = args.bottom + c * Elements::kSize;
    for (int64_t x = 0; x < args.width;) {
      const ColumnSample shared_columns = args.columns[x];
      const int64_t left = shared_columns.low * args.pixel_stride;
      const int64_t right = shared_columns.high * args.pixel_stride;
      const Floats top_left = reader.centred(upper + left);
      const Floats bottom_left = reader.centred(lower + left);
      const Floats top_rise = reader.centred(upper + right) - top_left;
      const Floats bottom_rise = reader.centred(lower + right) - bottom_left;
      do {
        const float fraction = args.columns[x].fraction;
        take(x, c, count, top_left + top_rise * fraction, bottom_left + bottom_rise * fraction);
      } while (++x < args.width && args.columns[x].low == shared_columns.low &&
               args.columns[x].high == shared_columns.high);
    }
  }
}

template <class Isa, class Elements>
TWITE_INLINE void store_sampled(std::byte* to, typename Isa::Floats value, int count) {
  if constexpr (Elements::kSize == 1) {
    Isa::store_bytes(to, Isa::round(value), count);
  } else if constexpr (Elements::kSize == 2) {
    Elements::store_levels(to, Isa::round(value), count);
  } else {
    Isa::store_floats(to, value, count);
  }
}

template <class Isa, class Elements>
void resize_row(const ResizeArgs& shared) {
  using Floats = typename Isa::Floats;
  const ResizeArgs args = shared;
  sample_columns<Isa, Elements>(
      args, [&](int64_t x, int c, int count, Floats top, Floats bottom) TWITE_INLINE_LAMBDA {
        store_sampled<Isa, Elements>(args.out.data + x * args.out.stride + c * Elements::kSize,
                                     top + (bottom - top) * args.fraction, count);
      });
}

template <class Isa, class Elements>
void stretch_lines(const ResizeArgs& shared, float* lines) {
  using Floats = typename Isa::Floats;
  const ResizeArgs args = shared;
  float* rises = lines + int64_t{args.width} * args.channels;
  sample_columns<Isa, Elements>(
      args, [&](int64_t x, int c, int count, Floats top, Floats bottom) TWITE_INLINE_LAMBDA {
        store_floats<Isa>(lines + x * args.channels + c, top, count);
        store_floats<Isa>(rises + x * args.channels + c, bottom - top, count);
      });
}

template <class Isa, class Elements>
void blend_lines(const ResizeArgs& shared, const float* lines) {
  using Floats = typename Isa::Floats;
  using B = Bundles<Isa, FloatElements<Isa>, Elements>;
  const ResizeArgs args = shared;
  const int64_t length = int64_t{args.width} * args.channels;
  const auto least_level = static_cast<float>(-args.format.flip);
  const Finish any_level = {least_level, least_level + 255};
  const auto blended = [&](int64_t at) TWITE_INLINE_LAMBDA {
    return load<Floats>(lines + at) + load<Floats>(lines + length + at) * args.fraction;
  };
  B::for_each(
      length,
      [&](int64_t at) TWITE_INLINE_LAMBDA {
        const auto values = bundle_of<B::kCount>(
            [&](int v) TWITE_INLINE_LAMBDA { return blended(at + v * Isa::kLanes); });
        std::byte* to = args.out.data + at * Elements::kSize;
        if constexpr (B::kNarrows) {
          typename Isa::Requantizer(any_level).write_run(to, values.parts);
        } else {
          TWITE_UNROLL for (int v = 0; v < B::kCount; ++v) store_sampled<Isa, Elements>(
              to + v * Isa::kLanes * Elements::kSize, values.parts[v], Isa::kLanes);
        }
      },
      [&](int64_t at, int count) TWITE_INLINE_LAMBDA {
        store_sampled<Isa, Elements>(args.out.data + at * Elements::kSize, blended(at), count);
      });
}

template <class Isa, class Elements>
inline constexpr ResizeKernels kResizeKernels = {
    resize_row<Isa, Elements>, stretch_lines<Isa, Elements>, blend_lines<Isa, Elements>};

}  // namespace
}  // namespace twite::cpu
