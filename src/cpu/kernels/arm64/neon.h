#pragma once

// AArch64's NEON, with its 32 registers.

#include <arm_neon.h>

#include "cpu/kernels/arm64/rectifier.h"
#include "cpu/kernels/bundle.h"
#include "cpu/kernels/portable.h"

namespace twite::cpu {
namespace {

struct Neon : Portable {
  using Requantizer = NeonRequantizer;
  using Rectifier = NeonRectifier<false>;
  using Spread = Words;
  static constexpr QuadTraits kQuads = {.is_signed = true, .adds_steps_in_shorts = true};
  static constexpr int kSums = 24;
  static constexpr int kPanelVectors = 4;
  static constexpr int kDepthwisePixels = 7;
  static constexpr int kBundled = 4;
  static constexpr int kShortTapPixels = 7;
  // By the width of the panel. A row takes one register besides its sums, and the weights two.
  static constexpr int kByLaneRows[] = {8, 8, 7, 6};
  // Here the sums take up to 18 registers, and operands and products the rest.
  static constexpr int kWideningRows[] = {8, 4, 3, 1};
  static constexpr int kWideningLag = 3;

  TWITE_INLINE static Floats fma(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
  TWITE_INLINE static Floats accumulate(Floats sums, Floats a, Floats b) {
    asm("fmla %0.4s, %1.4s, %2.4s" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
  }
  // The compiler would load equal vectors once and copy them, which takes turns in a vector unit.
  template <int Count, class V>
  TWITE_INLINE static void load_again(V (&to)[Count], const void* from) {
    const auto* pairs = static_cast<const TwoVectors*>(from);
    if constexpr (Count >= 2)
      asm volatile("ldp %q0, %q1, [%2]" : "=w"(to[0]), "=w"(to[1]) : "r"(from), "m"(pairs[0]));
    if constexpr (Count == 4)
      asm volatile("ldp %q0, %q1, [%2, 32]" : "=w"(to[2]), "=w"(to[3]) : "r"(from), "m"(pairs[1]));
    if constexpr (Count % 2 == 1) to[Count - 1] = load<V>(pairs + Count / 2);
  }
  // The same for an addend, which a multiply-add overwrites.
  TWITE_INLINE static Floats fma_onto(Floats a, Floats b, const Floats& stored) {
    Floats sum;
    asm("ldr %q0, %3\n\tfmla %0.4s, %1.4s, %2.4s" : "=&w"(sum) : "w"(a), "w"(b), "m"(stored));
    return sum;
  }
  TWITE_INLINE static Floats min_or_nan(Floats a, Floats b) { return vminq_f32(a, b); }
  TWITE_INLINE static Floats max_or_nan(Floats a, Floats b) { return vmaxq_f32(a, b); }
  // `x` is a result of arithmetic, and so no signalling NaN.
  TWITE_INLINE static Floats saturate_below(Floats x, Floats low) { return vmaxnmq_f32(x, low); }
  TWITE_INLINE static Floats sqrt(Floats x) { return vsqrtq_f32(x); }
  TWITE_INLINE static Ints round(Floats x) { return vcvtnq_s32_f32(x); }

  TWITE_INLINE static Ints load_bytes(const std::byte* from) {
    constexpr Words kOneEach = {0xFFFFFF00, 0xFFFFFF01, 0xFFFFFF02, 0xFFFFFF03};
    return as<Ints>(vqtbl1q_u8(load<Bytes>(from), as<Bytes>(kOneEach)));
  }
  // Four vectors of bytes, less their zero point. Each is added to the bits of 1.5 * 2^23.
  TWITE_INLINE static Bundle<Floats, 4> load_centred(const std::byte* from,
                                                     const ByteFormat& format) {
    const auto bytes = load<Bytes>(from) ^ splat<Bytes>(format.flip);
    const auto zero_point = splat<Bytes>(format.zero_point);
    const auto origin = splat<Floats>(0x1.8p23F);
    const Shorts halves[] = {as<Shorts>(vsubl_u8(vget_low_u8(bytes), vget_low_u8(zero_point))),
                             as<Shorts>(vsubl_high_u8(bytes, zero_point))};
    return bundle_of<4>([&](int v) TWITE_INLINE_LAMBDA {
      return as<Floats>(v % 2 == 0 ? vaddw_s16(as<Ints>(origin), vget_low_s16(halves[v / 2]))
                                   : vaddw_high_s16(as<Ints>(origin), halves[v / 2])) -
             origin;
    });
  }
  TWITE_INLINE static Floats load_halves(const std::byte* from) {
    return vcvt_f32_f16(load<float16x4_t>(from));
  }
  TWITE_INLINE static Vector<uint16_t, kLanes> to_halves(Floats x) {
    return as<Vector<uint16_t, kLanes>>(vcvt_f16_f32(x));
  }
  TWITE_INLINE static Shorts load_int8_as_shorts(const std::byte* from) {
    return vmovl_s8(load<int8x8_t>(from));
  }
  TWITE_INLINE static void store_bytes(std::byte* to, Ints value, int count) {
    const auto bytes = as<Words>(vqtbl1q_u8(as<Bytes>(value), as<Bytes>(splat<Words>(0x0C080400))));
    __builtin_expect(count == kLanes, 1) ? store(to, bytes[0])
                                         : Requantizer::store_some(to, as<Bytes>(bytes), count);
  }
  TWITE_INLINE static void store_first(std::byte* to, Bytes value, int count) {
    count == sizeof value ? store(to, value) : store_by_halves(to, value, count);
  }

  // Cortex-A72 takes three times as long for the `zip` that the compiler would choose.
  TWITE_INLINE static void transpose(Floats (&v)[4]) {
    const Floats pairs[] = {vtrn1q_f32(v[0], v[1]), vtrn2q_f32(v[0], v[1]), vtrn1q_f32(v[2], v[3]),
                            vtrn2q_f32(v[2], v[3])};
    TWITE_UNROLL for (int i = 0; i < 2; ++i) {
      asm("trn1 %0.2d, %1.2d, %2.2d" : "=w"(v[i]) : "w"(pairs[i]), "w"(pairs[i + 2]));
      asm("trn2 %0.2d, %1.2d, %2.2d" : "=w"(v[i + 2]) : "w"(pairs[i]), "w"(pairs[i + 2]));
    }
  }

  // What arm/widening.h asks for.
  TWITE_INLINE static void multiply_bytes(int half, Shorts& products, Words a, Words b) {
    if (half == 0) {
      asm volatile("smull %0.8h, %1.8b, %2.8b" : "+w"(products) : "w"(a), "w"(b));
    } else {
      asm volatile("smull2 %0.8h, %1.16b, %2.16b" : "+w"(products) : "w"(a), "w"(b));
    }
  }
  TWITE_INLINE static void add_byte_products(int half, Shorts& sums, Words a, Words b) {
    if (half == 0) {
      asm volatile("smlal %0.8h, %1.8b, %2.8b" : "+w"(sums) : "w"(a), "w"(b));
    } else {
      asm volatile("smlal2 %0.8h, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    }
  }
  TWITE_INLINE static void add_short_products(int half, Words& sums, Words a, Words b) {
    if (half == 0) {
      asm volatile("smlal %0.4s, %1.4h, %2.4h" : "+w"(sums) : "w"(a), "w"(b));
    } else {
      asm volatile("smlal2 %0.4s, %1.8h, %2.8h" : "+w"(sums) : "w"(a), "w"(b));
    }
  }
  TWITE_INLINE static void add_short_pairs(Words& sums, Shorts shorts) {
    asm volatile("sadalp %0.4s, %1.8h" : "+w"(sums) : "w"(shorts));
  }
  TWITE_INLINE static Words add_pairs(Words a, Words b) { return vpaddq_u32(a, b); }
  template <int Count>
  TWITE_INLINE static void spread_words(const std::byte* from, Words (&words)[Count]) {
    if constexpr (Count == 1) {
      words[0] = splat<Words>(load<uint32_t>(from));
    } else {
      const auto both = load<uint32x2_t>(from);
      asm volatile("dup %0.4s, %1.s[0]" : "=w"(words[0]) : "w"(both));
      asm volatile("dup %0.4s, %1.s[1]" : "=w"(words[1]) : "w"(both));
    }
  }
};

}  // namespace
}  // namespace twite::cpu
