// The kernels for AVX-512 with VNNI, which changes only the integer products.

#include "cpu/kernels/quads.h"
#include "cpu/kernels/x86/avx512.h"

namespace twite::cpu {
namespace {

struct Avx512Vnni : Avx512 {
  static constexpr QuadTraits kQuads = {};

  TWITE_INLINE static Words dot_pairs(Words sums, Words a, Words b) {
    return as<Words>(_mm512_dpwssd_epi32(as<__m512i>(sums), as<__m512i>(a), as<__m512i>(b)));
  }
  TWITE_INLINE static Words dot_quads(Words sums, Words unsigned_bytes, Words signed_bytes) {
    return as<Words>(_mm512_dpbusd_epi32(as<__m512i>(sums), as<__m512i>(unsigned_bytes),
                                         as<__m512i>(signed_bytes)));
  }
};

}  // namespace

Kernels avx512_vnni_kernels() {
  Kernels kernels = with_quads<Avx512Vnni>(avx512_kernels(), "avx512vnni");
  kernels.gemm.pairs = gemms<Avx512Vnni, Operands::kPairs>();
  return kernels;
}

}  // namespace twite::cpu
