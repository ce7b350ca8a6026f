// The kernels for AVX2 with FMA.

#include "cpu/kernels/x86/avx2.h"

#include "cpu/kernels/table.h"
#include "cpu/kernels/x86/paired_depthwise.h"

namespace twite::cpu {

Kernels avx2_kernels() {
  Kernels kernels = make_kernels<Avx2>("avx2");
  kernels.tap_groups = TapGroups::kShortPairs;
  kernels.grouped_depthwise = paired_depthwise;
  return kernels;
}

}  // namespace twite::cpu
