#pragma once

// The inner loop of a product whose instruction takes its word of the left operand from any lane of
// a register. One load then serves four steps of a row, and nothing is spread over a vector.

#include "cpu/kernels/gemm.h"

namespace twite::cpu {
namespace {

// `Instruction::add<Lane>(sums, weights, lhs)` is volatile assembly, which keeps the order written.
// The compiler would load further ahead than the registers allow.
template <class Isa, Operands Kind, class Instruction>
struct ByLaneInnerLoop : BroadcastInnerLoop<Isa, Kind> {
  using Sums = typename BroadcastInnerLoop<Isa, Kind>::Sums;
  static constexpr int kStepsAtOnce = 4;

  static constexpr int tile_rows(int width) { return Isa::kByLaneRows[width - 1]; }

  template <int Steps, int Rows, int Width>
  TWITE_INLINE static void advance(Sums (&sums)[Rows][Width], const std::byte* const (&lhs)[Rows],
                                   ptrdiff_t at, const std::byte* panel) {
    Sums words[Rows];
    TWITE_UNROLL for (int r = 0; r < Rows; ++r) words[r] = load<Sums>(lhs[r] + at);
    step<0, Steps>(sums, words, panel, load<Sums>(panel));
  }

 private:
  // Each vector of weights is loaded while the one before it is multiplied.
  template <int Lane, int Steps, int Rows, int Width>
  TWITE_INLINE static void step(Sums (&sums)[Rows][Width], const Sums (&words)[Rows],
                                const std::byte* panel, Sums next) {
    TWITE_UNROLL for (int v = 0; v < Width; ++v) {
      const Sums weights = next;
      const int following = Lane * Width + v + 1;
      if (following < Steps * Width) next = load<Sums>(panel + following * sizeof(Sums));
      TWITE_UNROLL for (int r = 0; r < Rows; ++r)
          Instruction::template add<Lane>(sums[r][v], weights, words[r]);
    }
    if constexpr (Lane + 1 < Steps) step<Lane + 1, Steps>(sums, words, panel, next);
  }
};

}  // namespace
}  // namespace twite::cpu
