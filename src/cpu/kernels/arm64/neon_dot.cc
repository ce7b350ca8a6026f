// The kernels for NEON with its dot product, which changes only products of bytes.

#include "cpu/kernels/arm/by_lane.h"
#include "cpu/kernels/arm64/grouped_depthwise.h"
#include "cpu/kernels/quads.h"

namespace twite::cpu {
namespace {

using Words = Neon::Words;
using Shorts = Neon::Shorts;
using Bytes = Neon::Bytes;

struct NeonDot : Neon {
  using ShortRectifier = NeonRectifier<true>;
  static constexpr QuadTraits kQuads = {.is_signed = true};

  TWITE_INLINE static Words dot_quads(Words sums, Words a, Words b) {
    asm("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
  }
};

struct DotByLane {
  template <int Lane>
  TWITE_INLINE static void add(Words& sums, Words weights, Words lhs) {
    asm volatile("sdot %0.4s, %1.16b, %2.4b[%3]" : "+w"(sums) : "w"(weights), "w"(lhs), "i"(Lane));
  }
};

template <>
struct InnerLoop<NeonDot, Operands::kQuads>
    : ByLaneInnerLoop<NeonDot, Operands::kQuads, DotByLane> {};

// A Window for TapGroups::kQuads. Each four rows of a column become a quad for each channel, so a
// 3x3 window takes three dot products, on either vector unit, in place of nine multiplications on
// one. Unless the input and the weights are plain int8, the former is flipped, and meets the
// correction as well as the weights.
template <int Size, bool IsPlain>
class QuadWindow {
 public:
  static constexpr int kSize = Size;
  static constexpr int kVectors = (Size + 3) / 4 * 2;  // Of one column.
  static constexpr int kWeightBytes = Size * kVectors * sizeof(Words);
  struct Column {
    Words quads[kVectors];
  };
  struct Sums {
    Words totals[2];
  };

  TWITE_INLINE QuadWindow(const WindowArgs& args, const GroupedFilter& filter,
                          const std::byte* weights)
      : weights_(weights), flip_(splat<Bytes>(args.format.flip ^ 0x80)) {
    const uint32_t quad = 0x01010101U * static_cast<uint8_t>(filter.correction);
    corrections_[0] = splat<Words>(Size == 3 ? quad >> 8 : quad);
    corrections_[1] = splat<Words>(quad >> 24);
    if constexpr (kHoldsTaps) {
      TWITE_UNROLL for (int i = 0; i < Size * kVectors; ++i) taps_[i] = stored_taps(i);
    }
  }

  // A place beyond the last row has no weight, and so may hold anything.
  TWITE_INLINE Column column(const uint8x16_t (&rows)[Size]) const {
    const auto pairs = [&](int row) TWITE_INLINE_LAMBDA {
      const Bytes both = vzip1q_u8(rows[least(row, Size - 1)], rows[least(row + 1, Size - 1)]);
      return as<Shorts>(IsPlain ? both : both ^ flip_);
    };
    Column column;
    TWITE_UNROLL for (int v = 0; v < kVectors; v += 2) {
      column.quads[v] = as<Words>(vzip1q_s16(pairs(2 * v), pairs(2 * v + 2)));
      column.quads[v + 1] = as<Words>(vzip2q_s16(pairs(2 * v), pairs(2 * v + 2)));
    }
    return column;
  }

  TWITE_INLINE void add(Sums& sums, const Column& column, int tap) const {
    TWITE_UNROLL for (int v = 0; v < kVectors; ++v) {
      const int i = tap * kVectors + v;
      Words& sum = sums.totals[v % 2];
      accumulate(sum, column.quads[v], kHoldsTaps ? taps_[i] : stored_taps(i));
      if (!IsPlain) accumulate(sum, column.quads[v], corrections_[v / 2]);
    }
  }

 private:
  static constexpr bool kHoldsTaps = Size == 3;  // In registers.

  // Volatile, so that a column is used up before the next takes its registers.
  TWITE_INLINE static void accumulate(Words& sums, Words a, Words b) {
    asm volatile("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
  }
  TWITE_INLINE Words stored_taps(int i) const { return load<Words>(weights_ + i * sizeof(Words)); }

  const std::byte* weights_;
  Bytes flip_;
  Words corrections_[2];
  Words taps_[Size * kVectors] = {};
};

template <int Size>
void depthwise_by_quads(const WindowArgs& args, const GroupedFilter& filter) {
  args.format.flip != 0 && filter.correction == 0
      ? grouped_depthwise<NeonDot, QuadWindow<Size, true>>(args, filter)
      : grouped_depthwise<NeonDot, QuadWindow<Size, false>>(args, filter);
}

}  // namespace

Kernels neon_dot_kernels() {
  Kernels kernels = with_quads<NeonDot>(neon_kernels(), "neondot");
  kernels.gains_by_shorts = true;
  kernels.tap_groups = TapGroups::kQuads;
  kernels.grouped_depthwise = [](const WindowArgs& args, const GroupedFilter& filter) {
    (filter.height == 3 ? depthwise_by_quads<3> : depthwise_by_quads<5>)(args, filter);
  };
  for (Gemm& gemm : kernels.gemm.floats) gemm.cycles /= kernels.slowness;
  kernels.slowness = 1;
  return kernels;
}

}  // namespace twite::cpu
