// The kernels for 32-bit NEON with fused multiply-adds, as on every Raspberry Pi since the second.

#include <arm_neon.h>

#include "cpu/kernels/arm/by_lane.h"
#include "cpu/kernels/arm/table.h"
#include "cpu/kernels/portable.h"

namespace twite::cpu {
namespace {

// It has 16 registers, and neither divides nor takes roots of vectors.
struct Neon32 : Portable {
  using Requantizer = NeonRequantizer;
  using Spread = uint32x2_t;
  static constexpr QuadTraits kQuads = {.is_signed = true, .adds_steps_in_shorts = true};
  static constexpr int kShortTapPixels = 4;
  static constexpr int kByLaneRows[] = {4, 4, 1, 1};
  static constexpr int kWideningRows[] = {4, 1, 1, 1};
  static constexpr int kWideningLag = 2;

  TWITE_INLINE static Floats fma(Floats a, Floats b, Floats c) {
    return as<Floats>(vfmaq_f32(as<float32x4_t>(c), as<float32x4_t>(a), as<float32x4_t>(b)));
  }
  TWITE_INLINE static Floats min_or_nan(Floats a, Floats b) {
    return as<Floats>(vminq_f32(as<float32x4_t>(a), as<float32x4_t>(b)));
  }
  TWITE_INLINE static Floats max_or_nan(Floats a, Floats b) {
    return as<Floats>(vmaxq_f32(as<float32x4_t>(a), as<float32x4_t>(b)));
  }
  // An estimate of eight bits and two steps of Newton's method.
  TWITE_INLINE static Floats reciprocal(Floats x) {
    auto estimate = as<Floats>(vrecpeq_f32(as<float32x4_t>(x)));
    estimate = fma(estimate, fma(-x, estimate, splat<Floats>(1)), estimate);
    return fma(estimate, fma(-x, estimate, splat<Floats>(1)), estimate);
  }

  TWITE_INLINE static Ints load_bytes(const std::byte* from) {
    return as<Ints>(vmovl_u16(vget_low_u16(vmovl_u8(load<uint8x8_t>(from)))));
  }
  TWITE_INLINE static Shorts load_int8_as_shorts(const std::byte* from) {
    return as<Shorts>(vmovl_s8(load<int8x8_t>(from)));
  }
  TWITE_INLINE static void store_bytes(std::byte* to, Ints value, int count) {
    const int16x4_t shorts = vmovn_s32(as<int32x4_t>(value));
    const auto bytes = as<uint32x2_t>(vmovn_s16(vcombine_s16(shorts, shorts)));
    store_packed<kLanes>(to, vget_lane_u32(bytes, 0), count);
  }
  TWITE_INLINE static void store_first(std::byte* to, Bytes value, int count) {
    count == sizeof value ? store(to, value) : Requantizer::store_some(to, value, count);
  }

  // What arm/widening.h asks for. The instructions take halves of registers.
  TWITE_INLINE static Spread half_of(int /*half*/, Spread both_alike) { return both_alike; }
  TWITE_INLINE static Spread half_of(int half, Words whole) {
    return half == 0 ? vget_low_u32(as<uint32x4_t>(whole)) : vget_high_u32(as<uint32x4_t>(whole));
  }
  template <class A>
  TWITE_INLINE static void multiply_bytes(int half, Shorts& products, A a, Words b) {
    asm volatile("vmull.s8 %q0, %P1, %P2"
                 : "+w"(products)
                 : "w"(half_of(half, a)), "w"(half_of(half, b)));
  }
  TWITE_INLINE static void add_byte_products(int half, Shorts& sums, Spread a, Words b) {
    asm volatile("vmlal.s8 %q0, %P1, %P2" : "+w"(sums) : "w"(a), "w"(half_of(half, b)));
  }
  template <class A>
  TWITE_INLINE static void add_short_products(int half, Words& sums, A a, Words b) {
    asm volatile("vmlal.s16 %q0, %P1, %P2"
                 : "+w"(sums)
                 : "w"(half_of(half, a)), "w"(half_of(half, b)));
  }
  TWITE_INLINE static void add_short_pairs(Words& sums, Shorts shorts) {
    asm volatile("vpadal.s16 %q0, %q1" : "+w"(sums) : "w"(shorts));
  }
  TWITE_INLINE static Words add_pairs(Words a, Words b) {
    return as<Words>(vcombine_u32(vpadd_u32(half_of(0, a), half_of(1, a)),
                                  vpadd_u32(half_of(0, b), half_of(1, b))));
  }
  template <int Count>
  TWITE_INLINE static void spread_words(const std::byte* from, Spread (&words)[Count]) {
    const auto both = load<Spread>(from);
    words[0] = vdup_lane_u32(both, 0);
    if constexpr (Count == 2) words[1] = vdup_lane_u32(both, 1);
  }
};

// Only the multiply-add that is not fused takes a lane, and only from the first eight registers.
struct MultiplyAddByLane {
  template <int Lane>
  TWITE_INLINE static void add(Neon32::Floats& sums, Neon32::Floats weights, Neon32::Floats lhs) {
    if constexpr (Lane < 2) {
      asm volatile("vmla.f32 %q0, %q1, %e2[%c3]" : "+w"(sums) : "w"(weights), "t"(lhs), "i"(Lane));
    } else {
      asm volatile("vmla.f32 %q0, %q1, %f2[%c3]"
                   : "+w"(sums)
                   : "w"(weights), "t"(lhs), "i"(Lane - 2));
    }
  }
};

template <>
struct InnerLoop<Neon32, Operands::kFloat>
    : ByLaneInnerLoop<Neon32, Operands::kFloat, MultiplyAddByLane> {};
template <>
struct InnerLoop<Neon32, Operands::kPairs> : WideningPairs<Neon32> {};
template <>
struct InnerLoop<Neon32, Operands::kQuads> : WideningQuads<Neon32> {};
template <>
struct LevelDot<Neon32> : WideningLevelDot<Neon32> {};

}  // namespace

Kernels neon_kernels() { return kNeonKernels<Neon32>; }

}  // namespace twite::cpu
