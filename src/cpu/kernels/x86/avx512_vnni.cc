// The kernels for AVX-512 with VNNI, which changes only the integer products.

#include "cpu/kernels/gemm.h"
#include "cpu/kernels/x86/avx512.h"

namespace twite::cpu {
namespace {

// In assembly, because GCC copies the sums around each of these intrinsics.
struct Avx512Vnni : Avx512 {
  TWITE_INLINE static Words dot_pairs(Words sums, Words a, Words b) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
  }
  TWITE_INLINE static Words dot_quads(Words sums, Words unsigned_bytes, Words signed_bytes) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(unsigned_bytes), "v"(signed_bytes));
    return sums;
  }
};

}  // namespace

Kernels avx512_vnni_kernels() { return with_quads<Avx512Vnni>(avx512_kernels(), "avx512vnni"); }

}  // namespace twite::cpu
