// The kernels for AVX-512.

#include "cpu/kernels/x86/avx512.h"

#include "cpu/kernels/table.h"

namespace twite::cpu {

Kernels avx512_kernels() { return make_kernels<Avx512>("avx512"); }

}  // namespace twite::cpu
