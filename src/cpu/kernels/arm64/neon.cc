// The kernels for every AArch64 processor.

#include "cpu/kernels/arm64/neon.h"

#include "cpu/kernels/arm/by_lane.h"
#include "cpu/kernels/arm/table.h"
#include "cpu/kernels/arm64/grouped_depthwise.h"

namespace twite::cpu {
namespace {

struct FmaByLane {
  template <int Lane>
  TWITE_INLINE static void add(Neon::Floats& sums, Neon::Floats weights, Neon::Floats lhs) {
    asm volatile("fmla %0.4s, %1.4s, %2.s[%3]" : "+w"(sums) : "w"(weights), "w"(lhs), "i"(Lane));
  }
};

template <>
struct InnerLoop<Neon, Operands::kFloat> : ByLaneInnerLoop<Neon, Operands::kFloat, FmaByLane> {};
template <>
struct InnerLoop<Neon, Operands::kPairs> : WideningPairs<Neon> {};
template <>
struct InnerLoop<Neon, Operands::kQuads> : WideningQuads<Neon> {};
template <>
struct LevelDot<Neon> : WideningLevelDot<Neon> {};

// A Window for TapGroups::kBytePairs. Bytes are multiplied as they are, twice as many in a cycle as
// after widening them, and two products are added in int16.
class BytePairWindow {
 public:
  static constexpr int kSize = 3;
  static constexpr int kWeightBytes = kSize * kSize * kGroupedChannels;
  struct Column {
    int8x8_t rows[kSize];
  };
  struct Sums {
    Neon::Words totals[2];
    int16x8_t products;
  };

  TWITE_INLINE BytePairWindow(const WindowArgs& /*args*/, const GroupedFilter& /*filter*/,
                              const std::byte* weights) {
    TWITE_UNROLL for (int t = 0; t < kTaps; ++t) taps_[t] =
        load<int8x8_t>(weights + t * kGroupedChannels);
  }

  TWITE_INLINE static Column column(const uint8x16_t (&rows)[kSize]) {
    Column column;
    TWITE_UNROLL for (int r = 0; r < kSize; ++r) column.rows[r] =
        as<int8x8_t>(vget_low_u8(rows[r]));
    return column;
  }

  TWITE_INLINE void add(Sums& sums, const Column& column, int tap) const {
    TWITE_UNROLL for (int r = 0; r < kSize; ++r) {
      const int t = tap * kSize + r;
      sums.products = t % 2 == 0 ? vmull_s8(column.rows[r], taps_[t])
                                 : vmlal_s8(sums.products, column.rows[r], taps_[t]);
      if (t % 2 == 0 && t + 1 < kTaps) continue;
      asm volatile("saddw %0.4s, %0.4s, %2.4h\n\tsaddw2 %1.4s, %1.4s, %2.8h"
                   : "+&w"(sums.totals[0]), "+w"(sums.totals[1])
                   : "w"(sums.products));
    }
  }

 private:
  static constexpr int kTaps = kSize * kSize;

  int8x8_t taps_[kTaps];
};

// An instruction looks up 64 entries, and leaves the lanes with greater indices alone. As members
// of a `Table`, GCC would load them again for each vector.
void lookup_in_registers(const MapArgs& args) {
  const uint8x16x4_t first = vld1q_u8_x4(args.table);
  const uint8x16x4_t second = vld1q_u8_x4(args.table + 64);
  const uint8x16x4_t third = vld1q_u8_x4(args.table + 128);
  const uint8x16x4_t fourth = vld1q_u8_x4(args.table + 192);
  map_bytes<Neon>(args, [&](Neon::Bytes indices) TWITE_INLINE_LAMBDA -> Neon::Bytes {
    return vqtbx4q_u8(vqtbl4q_u8(first, indices), second, indices ^ 64) |
           vqtbx4q_u8(vqtbl4q_u8(third, indices ^ 128), fourth, indices ^ 192);
  });
}

}  // namespace

Kernels neon_kernels() {
  Kernels kernels = kNeonKernels<Neon>;
  kernels.tap_groups = TapGroups::kBytePairs;
  kernels.grouped_depthwise = grouped_depthwise<Neon, BytePairWindow>;
  kernels.lookup = lookup_in_registers;
  return kernels;
}

}  // namespace twite::cpu
