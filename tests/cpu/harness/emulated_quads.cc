// The 8-bit products of processors with VNNI or Arm's dot product, for those that have neither.

#include "cpu/harness/engine.h"
#include "cpu/kernels/gemm.h"
#include "cpu/kernels/portable.h"

namespace twite::cpu {
namespace {

struct EmulatedQuads : Portable {
  TWITE_INLINE static Words dot_quads(Words sums, Words unsigned_bytes, Words signed_bytes) {
    const Words even = as<Words>(as<Shorts>(signed_bytes) << 8 >> 8);
    const Words odd = as<Words>(as<Shorts>(signed_bytes) >> 8);
    return dot_pairs(dot_pairs(sums, unsigned_bytes & 0x00FF00FF, even),
                     unsigned_bytes >> 8 & 0x00FF00FF, odd);
  }
};

}  // namespace
}  // namespace twite::cpu

namespace twite::testing {

const cpu::Kernels& emulated_quads() {
  static const cpu::Kernels kernels =
      cpu::with_quads<cpu::EmulatedQuads>(cpu::portable_kernels(), "emulated quads");
  return kernels;
}

}  // namespace twite::testing
