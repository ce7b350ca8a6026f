#pragma once

// The matrix product: a block of rows times one packed panel, a register tile at a time.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

// How far ahead the weights of a product of few rows are fetched, in one stream.
inline constexpr int kStreamingDistance = 2048;

// Shorter streams are of small filters, which mostly wait in a cache. Fetching those ahead only
// takes turns from the loads.
inline constexpr int kMinFetchedStream = 32 << 10;

// The inner loop of a product that spreads each word of the left operand over a vector, and what it
// asks of registers. An instruction set that has a better way specializes `InnerLoop`.
template <class Isa, Operands Kind>
struct BroadcastInnerLoop {
  // One vector of results, and the registers in which it is added up.
  using Totals =
      std::conditional_t<Kind == Operands::kFloat, typename Isa::Floats, typename Isa::Words>;
  using Sums = Totals;
  static constexpr int kWeightBytes = Isa::kLanes * (Kind == Operands::kNarrowPairs ? 2 : 4);
  // Two vector units run an FMA or a product of quads each cycle; pairs need an addition besides.
  static constexpr float kCycles = Kind == Operands::kFloat || Kind == Operands::kQuads ? 0.5F : 1;
  static constexpr int kStepsAtOnce = 1;

  // More than eight rows would run out of registers for their addresses.
  static constexpr int tile_rows(int width) {
    return width > Isa::kPanelVectors ? 1 : Isa::kSums / width < 8 ? Isa::kSums / width : 8;
  }

  TWITE_INLINE static Sums start(Totals initial) { return initial; }
  TWITE_INLINE static Totals total(Sums sums) { return sums; }

  TWITE_INLINE static Sums add(Sums sums, Totals lhs, Totals weights) {
    if constexpr (Kind == Operands::kFloat) {
      return Isa::fma(lhs, weights, sums);
    } else if constexpr (Kind == Operands::kQuads) {
      return Isa::dot_quads(sums, lhs, weights);
    } else {
      return Isa::dot_pairs(sums, lhs, weights);
    }
  }

  // Takes `Steps` steps, which is one or kStepsAtOnce, from the words at `lhs[r] + at`.
  template <int Steps, int Rows, int Width>
  TWITE_INLINE static void advance(Sums (&sums)[Rows][Width], const std::byte* const (&lhs)[Rows],
                                   ptrdiff_t at, const std::byte* panel) {
    using Word = std::conditional_t<Kind == Operands::kFloat, float, uint32_t>;
    Totals weights[Width];
    TWITE_UNROLL for (int v = 0; v < Width; ++v, panel += kWeightBytes) {
      if constexpr (Kind == Operands::kNarrowPairs) {
        weights[v] = as<Totals>(Isa::load_int8_as_shorts(panel));
      } else {
        weights[v] = load<Totals>(panel);
      }
    }
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
      const auto word = splat<Totals>(load<Word>(lhs[r] + at));
      TWITE_UNROLL for (int v = 0; v < Width; ++v) sums[r][v] = add(sums[r][v], word, weights[v]);
    }
  }
};
template <class Isa, Operands Kind>
struct InnerLoop : BroadcastInnerLoop<Isa, Kind> {};

// Calls `write(to, sums, column, count)` for each vector of a tile. Only the last may be partial.
template <class Isa, int ElementSize, class Sums, int Rows, int Width, class Write>
TWITE_INLINE void write_tile(const Sums (&sums)[Rows][Width], OutputRows out, int columns,
                             Write write) {
  const auto write_vectors = [&](int first, int end, int count) TWITE_INLINE_LAMBDA {
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
      TWITE_UNROLL for (int v = first; v < end; ++v) {
        const int column = v * Isa::kLanes;
        write(out.data + r * out.stride + column * ElementSize, sums[r][v], column, count);
      }
    }
  };
  write_vectors(0, Width - 1, Isa::kLanes);
  const int rest = columns - (Width - 1) * Isa::kLanes;
  __builtin_expect(rest == Isa::kLanes, 1) ? write_vectors(Width - 1, Width, Isa::kLanes)
                                           : write_vectors(Width - 1, Width, rest);
}

template <class Isa>
inline constexpr bool kHasRectifier = requires {
  typename Isa::Rectifier;
};

// Calls `body` with the one that `rectification` asks for.
template <class Isa, class Body>
TWITE_INLINE void with_requantizer(const Finish& finish, Rectification rectification, Body body) {
  if constexpr (requires { typename Isa::ShortRectifier; }) {
    if (rectification.fits_shorts) return body(typename Isa::ShortRectifier(finish, rectification));
  }
  if constexpr (kHasRectifier<Isa>) {
    if (rectification.addends != 0) return body(typename Isa::Rectifier(finish, rectification));
  }
  body(typename Isa::Requantizer(finish));
}

template <class Isa, class Sums, int Rows, int Width>
TWITE_INLINE void requantize_tile(const Sums (&sums)[Rows][Width], const GemmArgs& args,
                                  OutputRows out) {
  const float* multipliers = args.multipliers;
  const int columns = args.columns;
  if constexpr (requires { typename Isa::Requantizer; }) {
    with_requantizer<Isa>(args.finish, args.rectification,
                          [&](const auto& requantizer) TWITE_INLINE_LAMBDA {
                            requantizer.write_tile(sums, multipliers, out, columns);
                          });
  } else {
    using Floats = typename Isa::Floats;
    const typename ByteElements<Isa>::Writer writer(args.finish);
    write_tile<Isa, 1>(sums, out, columns,
                       [&](std::byte* to, Sums sum, int column, int count) TWITE_INLINE_LAMBDA {
                         writer.scaled(to, to_floats<Isa>(sum) * load<Floats>(multipliers + column),
                                       count);
                       });
  }
}

template <class Isa, class Floats, int Rows, int Width>
TWITE_INLINE void finish_floats(const Floats (&sums)[Rows][Width], const GemmArgs& args, int row,
                                Floats (&results)[Rows][Width]) {
  const auto change_each = [&](auto change) TWITE_INLINE_LAMBDA {
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
      TWITE_UNROLL for (int v = 0; v < Width; ++v) results[r][v] = change(r, v);
    }
  };
  change_each([&](int r, int v) TWITE_INLINE_LAMBDA { return sums[r][v]; });
  if (const InputRows residual = args.residual; residual.data) {
    change_each([&](int r, int v) TWITE_INLINE_LAMBDA {
      return results[r][v] +
             load<Floats>(residual.data + (row + r) * residual.stride + v * sizeof(Floats));
    });
  }
  clamp_all<Isa>(args.finish, [&](auto clamp) TWITE_INLINE_LAMBDA {
    change_each([&](int r, int v) TWITE_INLINE_LAMBDA { return clamp(results[r][v]); });
  });
  if (const float* slopes = args.slopes) {
    change_each([&](int r, int v) TWITE_INLINE_LAMBDA {
      return results[r][v] < 0 ? results[r][v] * load<Floats>(slopes + v * Isa::kLanes)
                               : results[r][v];
    });
  }
}

template <class Isa, class Sums, int Rows, int Width>
TWITE_INLINE void finish_tile(const Sums (&sums)[Rows][Width], const GemmArgs& args, int row) {
  using Floats = typename Isa::Floats;
  const OutputRows out{args.out.data + row * args.out.stride, args.out.stride};
  if constexpr (std::is_same_v<Sums, Floats>) {
    Floats results[Rows][Width];
    finish_floats<Isa>(sums, args, row, results);
    write_tile<Isa, 4>(results, out, args.columns,
                       [](std::byte* to, Floats result, int, int count)
                           TWITE_INLINE_LAMBDA { Isa::store_floats(to, result, count); });
  } else if (args.multipliers != nullptr) {
    requantize_tile<Isa>(sums, args, out);
  } else {
    write_tile<Isa, 4>(sums, out, args.columns,
                       [](std::byte* to, Sums sum, int, int count)
                           TWITE_INLINE_LAMBDA { Isa::store_floats(to, as<Floats>(sum), count); });
  }
}

template <class Isa, Operands Kind, class Sums, int Rows, int Width>
TWITE_INLINE void start_tile(Sums (&sums)[Rows][Width], const GemmArgs& args, int row) {
  using P = InnerLoop<Isa, Kind>;
  using Totals = typename P::Totals;
  const int64_t stride = has_int8_weights(Kind) ? 0 : args.initial.stride;
  Totals totals[Rows][Width] = {};
  if (has_int8_weights(Kind) && args.row_biases != nullptr) {
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
      const auto bias = splat<Totals>(args.row_biases[row + r]);
      TWITE_UNROLL for (int v = 0; v < Width; ++v) totals[r][v] =
          load<Totals>(args.initial.data + v * sizeof(Totals)) + bias;
    }
  } else if (const std::byte* initial = args.initial.data) {
    initial += row * stride;
    TWITE_UNROLL for (int r = 0; r < Rows; ++r, initial += stride) {
      if constexpr (std::is_same_v<Sums, Totals> &&
                    requires { Isa::load_again(totals[r], initial); }) {
        Isa::load_again(totals[r], initial);
      } else {
        TWITE_UNROLL for (int v = 0; v < Width; ++v) totals[r][v] =
            load<Totals>(initial + v * sizeof(Totals));
      }
    }
  }
  TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
    TWITE_UNROLL for (int v = 0; v < Width; ++v) sums[r][v] = P::start(totals[r][v]);
  }
}

// Moves on by `Steps` steps of the panel, and fetches what is needed later.
template <class P, int Steps, int Rows, int Width>
TWITE_INLINE void pass_weights(const std::byte*& panel, const std::byte*& upcoming) {
  constexpr int kBytes = Steps * Width * P::kWeightBytes;
  panel += kBytes;
  if constexpr (Steps == P::kStepsAtOnce && Rows > 2 && Width > 1) {
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += Steps * P::kWeightBytes;
  } else if constexpr (Steps == P::kStepsAtOnce && Rows <= 2) {
    // So little is done with each weight that waiting for it would take most of the time.
    TWITE_UNROLL for (int line = 0; line < kBytes; line += 64) {
      __builtin_prefetch(panel + kStreamingDistance + line);
    }
  }
}

// Each output is one chain of additions in a fixed order, whatever the tile, so a float result does
// not depend on how the rows were divided among threads.
template <class Isa, Operands Kind, int Rows, int Width>
TWITE_INLINE void multiply_tile(const GemmArgs& args, int row, const std::byte* upcoming) {
  using P = InnerLoop<Isa, Kind>;
  constexpr int kGroup = P::kStepsAtOnce;
  typename P::Sums sums[Rows][Width];
  const std::byte* lhs[Rows];
  const int32_t* offsets = opaque(args.row_offsets + row);
  TWITE_UNROLL for (int r = 0; r < Rows; ++r) lhs[r] = args.lhs + offsets[r];
  start_tile<Isa, Kind>(sums, args, row);
  if constexpr (requires { P::regroup(sums); }) P::regroup(sums);

  const std::byte* panel = args.panel;
  int segment = 0;
  do {
    ptrdiff_t at = args.segment_offsets[segment];
    const ptrdiff_t end = at + ptrdiff_t{args.steps} * 4;
    if constexpr (kGroup > 1) {
      for (const ptrdiff_t last = end - 4 * kGroup; at <= last; at += 4 * kGroup) {
        P::template advance<kGroup>(sums, lhs, at, panel);
        pass_weights<P, kGroup, Rows, Width>(panel, upcoming);
        at = opaque(at);  // Or GCC works out afterwards where the loop has left each pointer.
      }
      if (at == end) continue;
    }
    do {
      P::template advance<1>(sums, lhs, at, panel);
      pass_weights<P, 1, Rows, Width>(panel, upcoming);
      at += 4;
    } while (at != end);
  } while (++segment < args.segments);

  if constexpr (requires { P::regroup(sums); }) P::regroup(sums);
  typename P::Totals totals[Rows][Width];
  TWITE_UNROLL for (int r = 0; r < Rows; ++r) {
    TWITE_UNROLL for (int v = 0; v < Width; ++v) totals[r][v] = P::total(sums[r][v]);
  }
  finish_tile<Isa>(totals, args, row);
}

// Takes tiles of `Rows` from `row` on, and leaves the rest to smaller ones. A float tile of few
// rows waits for its own additions, and takes as long as one of four. So float rows are shared
// evenly among the fewest tiles: with six at most, 13 rows are 5 + 4 + 4 and not 6 + 6 + 1.
template <class Isa, Operands Kind, int Rows, int Width>
[[gnu::noinline]] void multiply_rows(const GemmArgs& args, int row, int64_t fetched) {
  constexpr bool kIsEven = Kind == Operands::kFloat;
  const int64_t fetched_per_tile =
      int64_t{args.segments} * args.steps * InnerLoop<Isa, Kind>::kWeightBytes;
  const int left = args.rows - row;
  for (int tiles = kIsEven ? left - (left + Rows - 1) / Rows * (Rows - 1) : left / Rows; tiles > 0;
       --tiles, row += Rows, fetched += fetched_per_tile) {
    row = opaque(row);  // Or GCC keeps a running offset for each row of each operand, and spills.
    multiply_tile<Isa, Kind, Rows, Width>(
        args, row, fetched < args.upcoming_bytes ? args.upcoming + fetched : args.panel);
  }
  if constexpr (Rows > 1) {
    constexpr int kSmaller = kIsEven ? Rows - 1 : Rows > 4 ? 4 : Rows / 2;
    if (row < args.rows) multiply_rows<Isa, Kind, kSmaller, Width>(args, row, fetched);
  }
}

// The arguments for a later panel of the same width.
template <class Isa, Operands Kind, int Width>
TWITE_INLINE GemmArgs at_panel(GemmArgs args, int64_t panel) {
  const int64_t column = panel * Width * Isa::kLanes;
  args.panel += panel * args.steps * Width * InnerLoop<Isa, Kind>::kWeightBytes;
  if (args.initial.data) args.initial.data += column * 4;
  args.out.data += args.multipliers ? column : column * 4;
  if (args.multipliers) args.multipliers += column;
  if (args.residual.data) args.residual.data += column * 4;
  if (args.slopes) args.slopes += column;
  return args;
}

template <class P, int Steps, bool Fetches, int Streams, int Width>
TWITE_INLINE void advance_streams(typename P::Sums (&sums)[Streams][1][Width], const std::byte* row,
                                  ptrdiff_t at, const std::byte*& panel, int64_t stream_bytes) {
  constexpr int kBytes = Steps * Width * P::kWeightBytes;
  TWITE_UNROLL for (int s = 0; s < Streams; ++s) {
    const std::byte* weights = panel + s * stream_bytes;
    TWITE_UNROLL for (int line = 0; Fetches && line + 64 <= kBytes; line += 64)
        __builtin_prefetch(weights + kStreamsDistance + line);
    constexpr int kGroup = Steps < P::kStepsAtOnce ? 1 : P::kStepsAtOnce;
    TWITE_UNROLL for (int step = 0; step < Steps; step += kGroup) P::template advance<kGroup>(
        sums[s], {row}, at + 4 * step, weights + step * Width * P::kWeightBytes);
  }
  panel += kBytes;
}

template <class Isa, Operands Kind, int Streams, int Width>
void multiply_streams(const GemmArgs& args, int panels) {
  using P = InnerLoop<Isa, Kind>;
  // A whole line of the cache at a time, or more.
  constexpr int kSteps = P::kStepsAtOnce > 2            ? P::kStepsAtOnce
                         : Width * P::kWeightBytes < 32 ? 4
                                                        : 2;
  const std::byte* row = args.lhs + args.row_offsets[0] + args.segment_offsets[0];
  const int64_t stream_bytes = int64_t{panels} * args.steps * Width * P::kWeightBytes;
  const ptrdiff_t end = ptrdiff_t{args.steps} * 4;
  const std::byte* panel = args.panel;
  for (int i = 0; i < panels; ++i) {
    typename P::Sums sums[Streams][1][Width];
    TWITE_UNROLL for (int s = 0; s < Streams; ++s)
        start_tile<Isa, Kind>(sums[s], at_panel<Isa, Kind, Width>(args, s * panels + i), 0);
    ptrdiff_t at = 0;
    for (; stream_bytes >= kMinFetchedStream && at + 4 * kSteps <= end; at += 4 * kSteps)
      advance_streams<P, kSteps, true>(sums, row, at, panel, stream_bytes);
    for (; at + 4 * kSteps <= end; at += 4 * kSteps)
      advance_streams<P, kSteps, false>(sums, row, at, panel, stream_bytes);
    for (; at < end; at += 4) advance_streams<P, 1, false>(sums, row, at, panel, stream_bytes);
    TWITE_UNROLL for (int s = 0; s < Streams; ++s) {
      typename P::Totals totals[1][Width];
      TWITE_UNROLL for (int v = 0; v < Width; ++v) totals[0][v] = P::total(sums[s][0][v]);
      finish_tile<Isa>(totals, at_panel<Isa, Kind, Width>(args, s * panels + i), 0);
    }
  }
}

template <class Isa, Operands Kind, int Width>
constexpr Gemm gemm_of_width() {
  using P = InnerLoop<Isa, Kind>;
  constexpr int kRows = P::tile_rows(Width);
  Gemm gemm{[](const GemmArgs& args) { multiply_rows<Isa, Kind, kRows, Width>(args, 0, 0); }, kRows,
            P::kCycles};
  // A stream takes the registers of a row. Narrower panels serve only the smallest filters.
  if constexpr (kRows > 1 && Width > 1 && (Width > 2 || P::tile_rows(4) == 1)) {
    constexpr int kStreams = kRows < kMaxStreams ? kRows : kMaxStreams;
    gemm.run_streams = multiply_streams<Isa, Kind, kStreams, Width>;
    gemm.streams = kStreams;
  }
  return gemm;
}

template <class Isa, Operands Kind>
constexpr Gemms gemms() {
  return {gemm_of_width<Isa, Kind, 1>(), gemm_of_width<Isa, Kind, 2>(),
          gemm_of_width<Isa, Kind, 3>(), gemm_of_width<Isa, Kind, 4>()};
}

}  // namespace
}  // namespace twite::cpu
