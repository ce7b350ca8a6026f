#pragma once

// Products with sparse weights. Pruning leaves no pattern that a panel of outputs would share, so
// here the lanes hold pixels: a tile of the input is transposed, each weight that remains meets one
// line of it, and the sums are transposed back.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

using Quad = Vector<float, 4>;

template <class V, int... Lane>
TWITE_INLINE auto concatenate(V low, V high, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(low, high, Lane...);
}

// A vector of the quads `quad_at(first)`, `quad_at(first + 1)` and so on.
template <int Quads, class QuadAt>
TWITE_INLINE auto gather_quads(QuadAt quad_at, int first = 0) {
  if constexpr (Quads == 1) {
    return quad_at(first);
  } else {
    return concatenate(gather_quads<Quads / 2>(quad_at, first),
                       gather_quads<Quads / 2>(quad_at, first + Quads / 2),
                       std::make_integer_sequence<int, 4 * Quads>());
  }
}

template <class V, class Take>
TWITE_INLINE void scatter_quads(V value, Take take, int first = 0) {
  if constexpr (sizeof(V) == sizeof(Quad)) {
    take(value, first);
  } else {
    scatter_quads(half<0>(value), take, first);
    scatter_quads(half<1>(value), take, first + sizeof(V) / sizeof(Quad) / 2);
  }
}

// Within each quad, the lower or upper halves of `a` and `b` in turns. That is one instruction.
template <int Half, class V, int... Lane>
TWITE_INLINE V zip_quads(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(
      a, b, (Lane / 4 * 4 + Half * 2 + Lane % 4 / 2 + Lane % 2 * sizeof...(Lane))...);
}

// Transposes the squares that the quads at each place of four vectors form.
template <class Isa, class V>
TWITE_INLINE void transpose_quads(V (&v)[4]) {
  if constexpr (requires { Isa::transpose(v); }) return Isa::transpose(v);
  constexpr std::make_integer_sequence<int, Isa::kLanes> kEach;
  const V zipped[] = {zip_quads<0>(v[0], v[2], kEach), zip_quads<1>(v[0], v[2], kEach),
                      zip_quads<0>(v[1], v[3], kEach), zip_quads<1>(v[1], v[3], kEach)};
  v[0] = zip_quads<0>(zipped[0], zipped[2], kEach);
  v[1] = zip_quads<1>(zipped[0], zipped[2], kEach);
  v[2] = zip_quads<0>(zipped[1], zipped[3], kEach);
  v[3] = zip_quads<1>(zipped[1], zipped[3], kEach);
}

// A line has one channel of each pixel of a tile.
template <class Isa>
inline constexpr int kLineVectors =
    kMaxSparsePixels / Isa::kLanes < kMaxSparseVectors ? kMaxSparsePixels / Isa::kLanes
                                                       : kMaxSparseVectors;

// Pixels beyond the last repeat it.
template <class Isa>
[[gnu::noinline]] void pixels_to_lines(InputRows pixels, int rows, int channels,
                                       typename Isa::Floats* lines) {
  for (int row = 0; row < rows; row += Isa::kLanes, ++lines) {
    const std::byte* from[Isa::kLanes];
    TWITE_UNROLL for (int i = 0; i < Isa::kLanes; ++i) from[i] =
        pixels.data + least(row + i, rows - 1) * pixels.stride;
    for (int64_t c = 0; c < channels; c += 4) {
      typename Isa::Floats square[4];
      TWITE_UNROLL for (int i = 0; i < 4; ++i) {
        square[i] = gather_quads<Isa::kLanes / 4>(
            [&](int quad) TWITE_INLINE_LAMBDA { return load<Quad>(from[4 * quad + i] + 4 * c); });
      }
      transpose_quads<Isa>(square);
      TWITE_UNROLL for (int i = 0; i < 4; ++i) lines[(c + i) * kLineVectors<Isa>] = square[i];
    }
  }
}

template <class Isa>
[[gnu::noinline]] void lines_to_pixels(const typename Isa::Floats* lines,
                                       const SparseArgs& shared) {
  using Floats = typename Isa::Floats;
  const SparseArgs args = shared;
  for (int row = 0; row < args.rows; row += Isa::kLanes, ++lines) {
    std::byte* pixels = args.out.data + row * args.out.stride;
    const int rows = args.rows - row;
    for_vectors<4>(args.columns, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
      Floats square[4];
      TWITE_UNROLL for (int i = 0; i < 4; ++i) square[i] = lines[(c + i) * kLineVectors<Isa>];
      clamp_all<Isa>(args.finish, [&](auto clamp) TWITE_INLINE_LAMBDA {
        TWITE_UNROLL for (Floats& line : square) line = clamp(line);
      });
      transpose_quads<Isa>(square);
      TWITE_UNROLL for (int i = 0; i < 4; ++i) {
        scatter_quads(square[i], [&](Quad quad, int place) TWITE_INLINE_LAMBDA {
          if (4 * place + i >= rows) return;
          std::byte* to = pixels + (4 * place + i) * args.out.stride + 4 * c;
          count == 4 ? store(to, quad) : store_by_halves(to, quad, count);
        });
      }
    });
  }
}

// Adds one slice's products to the lines of `sums`. `Width` is the tile's, in vectors, or more.
template <class Isa, int Run, int Width>
[[gnu::noinline]] void add_sparse_slice(const SparseArgs& shared, int slice,
                                        const typename Isa::Floats* inputs,
                                        typename Isa::Floats* sums) {
  using Floats = typename Isa::Floats;
  if constexpr (Width > 1) {
    if (shared.rows <= (Width - 1) * Isa::kLanes)
      return add_sparse_slice<Isa, Run, Width - 1>(shared, slice, inputs, sums);
  }
  const SparseArgs args = shared;
  const int32_t* starts = args.matrix.starts + slice;
  const int64_t first_input = slice * kSparseSlice;
  for (int column = 0; column < args.columns;
       ++column, starts += args.matrix.slices, sums += kLineVectors<Isa>) {
    Floats tile[Width];
    TWITE_UNROLL for (int v = 0; v < Width; ++v) tile[v] =
        slice == 0 ? splat<Floats>(args.bias[column]) : sums[v];
    for (int64_t entry = starts[0], end = starts[1]; entry < end; ++entry) {
      const Floats* line = inputs + (args.matrix.indices[entry] - first_input) * kLineVectors<Isa>;
      TWITE_UNROLL for (int i = 0; i < Run; ++i, line += kLineVectors<Isa>) {
        const auto weight = splat<Floats>(args.matrix.weights[entry * Run + i]);
        TWITE_UNROLL for (int v = 0; v < Width; ++v) tile[v] = Isa::fma(line[v], weight, tile[v]);
      }
    }
    TWITE_UNROLL for (int v = 0; v < Width; ++v) sums[v] = tile[v];
  }
}

template <class Isa>
void multiply_sparse_tile(const SparseArgs& args) {
  auto* inputs = reinterpret_cast<typename Isa::Floats*>(args.scratch);
  auto* sums = inputs + kSparseSlice * kLineVectors<Isa>;
  for (int slice = 0; slice < args.matrix.slices; ++slice) {
    const int first = slice * kSparseSlice;
    pixels_to_lines<Isa>({args.lhs.data + 4 * first, args.lhs.stride}, args.rows,
                         least(args.matrix.inputs - first, kSparseSlice), inputs);
    args.matrix.run == 4 ? add_sparse_slice<Isa, 4, kLineVectors<Isa>>(args, slice, inputs, sums)
                         : add_sparse_slice<Isa, 1, kLineVectors<Isa>>(args, slice, inputs, sums);
  }
  lines_to_pixels<Isa>(sums, args);
}

// The entries from `entry` to `end` times one row. Two sums take turns, to halve the waiting.
template <class Run>
TWITE_INLINE Run sparse_dot(const SparseMatrix& matrix, const std::byte* row, int64_t entry,
                            int64_t end) {
  const auto product = [&](int64_t i) TWITE_INLINE_LAMBDA {
    return load<Run>(row + 4 * int64_t{matrix.indices[i]}) *
           load<Run>(matrix.weights + i * (sizeof(Run) / 4));
  };
  Run even{};
  Run odd{};
  for (; entry + 2 <= end; entry += 2) {
    even += product(entry);
    odd += product(entry + 1);
  }
  return entry < end ? even + odd + product(entry) : even + odd;
}

template <class Isa>
void multiply_sparse_rows(const SparseArgs& shared) {
  const SparseArgs args = shared;
  const SparseMatrix& matrix = args.matrix;
  for (int r = 0; r < args.rows; ++r) {
    const std::byte* row = args.lhs.data + r * args.lhs.stride;
    const int32_t* starts = matrix.starts;
    for (int column = 0; column < args.columns; ++column, starts += matrix.slices) {
      const int64_t end = starts[matrix.slices];
      float sum = args.bias[column] +
                  (matrix.run == 4 ? fold(sparse_dot<Quad>(matrix, row, starts[0], end), kSum)
                                   : sparse_dot<float>(matrix, row, starts[0], end));
      sum = sum < args.finish.min ? args.finish.min : sum;
      store(args.out.data + r * args.out.stride + 4 * column,
            sum > args.finish.max ? args.finish.max : sum);
    }
  }
}

}  // namespace
}  // namespace twite::cpu
