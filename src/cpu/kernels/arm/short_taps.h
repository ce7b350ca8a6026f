#pragma once

// The arithmetic of an 8-bit depthwise convolution in int16, eight channels at a time. NEON widens
// bytes to that with one instruction, and multiplies and adds them with another.

#include <arm_neon.h>

#include "cpu/kernels/arm/requantizer.h"

namespace twite::cpu {
namespace {

template <class Isa>
struct ShortTaps {
  using Words = typename Isa::Words;
  using Values = Words;  // Eight int16.
  struct Sums {
    Words halves[2];
  };
  static constexpr int kChannels = 8;
  static constexpr int kSize = 1;
  static constexpr int kPixels = Isa::kShortTapPixels;

  class Reader {
   public:
    TWITE_INLINE explicit Reader(const ByteFormat& format)
        : flip_(vdup_n_u8(format.flip)), zero_point_(vdup_n_u8(format.zero_point)) {}
    TWITE_INLINE Values centred(const std::byte* from) const {
      return as<Values>(vsubl_u8(load<uint8x8_t>(from) ^ flip_, zero_point_));
    }

   private:
    uint8x8_t flip_;
    uint8x8_t zero_point_;
  };

  TWITE_INLINE static Sums start(const DepthwiseFilter& filter, int channel) {
    const int32_t* bias = static_cast<const int32_t*>(filter.bias) + channel;
    return {{load<Words>(bias), load<Words>(bias + 4)}};
  }
  TWITE_INLINE static Values pin(Values x) { return x; }
  TWITE_INLINE static Sums add(Sums sums, Values x, Values tap) {
    Isa::add_short_products(0, sums.halves[0], x, tap);
    Isa::add_short_products(1, sums.halves[1], x, tap);
    return sums;
  }

  template <int Pixels, class ForEach>
  TWITE_INLINE static void finish(Sums (&/*sums*/)[Pixels], const Finish& finish,
                                  const DepthwiseFilter& filter, int channel, int count,
                                  ForEach for_each) {
    const NeonRequantizer requantizer(finish);
    const NeonMultipliers<2> multipliers(filter.multipliers + channel);
    for_each([&](std::byte* to, Sums sum) TWITE_INLINE_LAMBDA {
      const auto bytes = requantizer.bytes(sum.halves, multipliers);
      __builtin_expect(count == kChannels, 1) ? store(to, half<0>(bytes))
                                              : NeonRequantizer::store_some(to, bytes, count);
    });
  }
};

}  // namespace
}  // namespace twite::cpu
