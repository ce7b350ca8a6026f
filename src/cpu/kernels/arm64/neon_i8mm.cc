// The kernels for NEON with its 8-bit matrix multiplication, which changes only that of quads.

#include "cpu/kernels/arm64/neon.h"
#include "cpu/kernels/gemm.h"

namespace twite::cpu {
namespace {

using Words = Neon::Words;

struct NeonI8mm : Neon {
  using ShortRectifier = NeonRectifier<true>;
};

// `smmla` multiplies two rows by two columns, over two steps, into a square of sums. So while a
// tile is added up, each two rows a and b hold their sums for columns 0 to 3 as
//
//   a0 a1 b0 b1   and   a2 a3 b2 b3
//
// The panels are those of the dot product, which a last odd row still uses.
template <>
struct InnerLoop<NeonI8mm, Operands::kQuads> : BroadcastInnerLoop<NeonI8mm, Operands::kQuads> {
  static constexpr float kCycles = 0.37F;  // Eleven shuffles come with every 24 products.
  static constexpr int kStepsAtOnce = 2;

  static constexpr int tile_rows(int width) { return width <= 2 ? 8 : 6; }

  // Into that order, and back.
  template <int Rows, int Width>
  TWITE_INLINE static void regroup(Words (&sums)[Rows][Width]) {
    TWITE_UNROLL for (int r = 0; r + 1 < Rows; r += 2) {
      TWITE_UNROLL for (int v = 0; v < Width; ++v) {
        const Words a = sums[r][v];
        sums[r][v] = __builtin_shufflevector(a, sums[r + 1][v], 0, 1, 4, 5);
        sums[r + 1][v] = __builtin_shufflevector(a, sums[r + 1][v], 2, 3, 6, 7);
      }
    }
  }

  template <int Steps, int Rows, int Width>
  TWITE_INLINE static void advance(Words (&sums)[Rows][Width], const std::byte* const (&lhs)[Rows],
                                   ptrdiff_t at, const std::byte* panel) {
    Words rows[(Rows + 1) / 2];
    TWITE_UNROLL for (int r = 0; r < Rows; r += 2) rows[r / 2] = vcombine_u32(
        load<uint32x2_t>(lhs[r] + at), load<uint32x2_t>(lhs[least(r + 1, Rows - 1)] + at));
    TWITE_UNROLL for (int v = 0; v < Width; ++v) {
      const auto first = load<Words>(panel + 16 * v);
      const Words second = Steps == 2 ? load<Words>(panel + 16 * (Width + v)) : Words{};
      if constexpr (Rows % 2 == 1) {
        asm volatile("sdot %0.4s, %1.16b, %3.4b[0]\n\tsdot %0.4s, %2.16b, %3.4b[1]"
                     : "+&w"(sums[Rows - 1][v])
                     : "w"(first), "w"(second), "w"(rows[Rows / 2]));
      }
      TWITE_UNROLL for (int side = 0; side < 2; ++side) {
        const Words columns = side == 0 ? vzip1q_u32(first, second) : vzip2q_u32(first, second);
        TWITE_UNROLL for (int r = 0; r + 1 < Rows; r += 2) {
          asm volatile("smmla %0.4s, %1.16b, %2.16b"
                       : "+w"(sums[r + side][v])
                       : "w"(rows[r / 2]), "w"(columns));
        }
      }
    }
  }
};

}  // namespace

Kernels neon_i8mm_kernels() {
  Kernels kernels = neon_dot_kernels();
  kernels.name = "neoni8mm";
  kernels.gemm.quads = gemms<NeonI8mm, Operands::kQuads>();
  return kernels;
}

}  // namespace twite::cpu
