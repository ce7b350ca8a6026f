#pragma once

namespace twite::cpu {

// The yardstick for profiles: the multiply-adds a second of the best microkernel, on operands that
// never leave the first cache.
double measure_peak(bool multiplies_integers);

}  // namespace twite::cpu
