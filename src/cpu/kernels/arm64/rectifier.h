#pragma once

// The rectified requantization that kRectifiedOrigin describes. Its steps are volatile assembly,
// since a whole tile leaves GCC no registers for reordering them.

#include <arm_neon.h>

#include "cpu/kernels/arm/requantizer.h"

namespace twite::cpu {
namespace {

// What `ldp` reads.
struct [[gnu::aligned(4), gnu::may_alias]] TwoVectors {
  std::byte bytes[32];
};

// Where the results fit in int16, they are rounded by adding 2^23, and the low halves of that are
// taken. Negative ones, which were halved, are doubled again by that. Other results are converted,
// which takes twice as long on Cortex-A76.
template <bool FitsShorts>
class NeonRectifier : public NeonTileWriter<NeonRectifier<FitsShorts>> {
 public:
  using Floats = Vectors<4>::Floats;
  using Words = Vectors<4>::Words;
  using Bytes = Vectors<4>::Bytes;

  TWITE_INLINE NeonRectifier(const Finish& finish, Rectification rectification)
      : addends_(rectification.addends),
        max_(splat<Bytes>(static_cast<int>(finish.max))),
        zero_point_(splat<Bytes>(finish.zero_point)) {}

  // Narrowing without a sign is the ReLU.
  template <int Width, int Count>
  TWITE_INLINE Bytes bytes(const Words (&sums)[Count],
                           const NeonMultipliers<Width>& multipliers) const {
    Bytes levels = shorts<0>(sums, multipliers);
    if constexpr (FitsShorts) {
      asm volatile("sqxtun %0.8b, %0.8h" : "+w"(levels));
      if constexpr (Count > 2)
        asm volatile("sqxtun2 %0.16b, %1.8h" : "+w"(levels) : "w"(shorts<2>(sums, multipliers)));
    } else {
      asm volatile("uqxtn %0.8b, %0.8h" : "+w"(levels));
      if constexpr (Count > 2)
        asm volatile("uqxtn2 %0.16b, %1.8h" : "+w"(levels) : "w"(shorts<2>(sums, multipliers)));
    }
    return vminq_u8(levels, max_) + zero_point_;
  }

 private:
  // From vector `First` and the next, if there is one. A multiply-add overwrites its addend, and
  // loading that anew, unlike copying it, takes no turn in a vector unit.
  template <int First, int Width, int Count>
  TWITE_INLINE Bytes shorts(const Words (&sums)[Count],
                            const NeonMultipliers<Width>& multipliers) const {
    constexpr int kColumn = First % Width;
    constexpr bool kIsPair = First + 1 < Count;
    const float* addends = multipliers.from + addends_;
    Floats values[2];
    asm volatile("ldp %q0, %q1, [%2, %3]"
                 : "=w"(values[0]), "=w"(values[1])
                 : "r"(addends), "i"(16 * kColumn),
                   "m"(*reinterpret_cast<const TwoVectors*>(addends + 4 * kColumn)));
    TWITE_UNROLL for (int v = 0; v < (kIsPair ? 2 : 1); ++v) {
      asm volatile("fmla %0.4s, %1.4s, %2.4s"
                   : "+w"(values[v])
                   : "w"(sums[First + v]), "w"(multipliers.vectors[kColumn + v]));
      if constexpr (FitsShorts) {
        values[v] += 0x1p23F;
      } else {
        asm volatile("fcvtnu %0.4s, %0.4s" : "+w"(values[v]));
      }
    }
    if constexpr (FitsShorts) {
      asm volatile("uzp1 %0.8h, %1.8h, %2.8h" : "=w"(values[0]) : "w"(values[0]), "w"(values[1]));
    } else {
      asm volatile("uqxtn %0.4h, %0.4s" : "+w"(values[0]));
      if constexpr (kIsPair) asm volatile("uqxtn2 %0.8h, %1.4s" : "+w"(values[0]) : "w"(values[1]));
    }
    return as<Bytes>(values[0]);
  }

  ptrdiff_t addends_;
  Bytes max_;
  Bytes zero_point_;
};

}  // namespace
}  // namespace twite::cpu
