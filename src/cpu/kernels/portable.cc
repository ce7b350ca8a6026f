// The kernels for any processor.

#include "cpu/kernels/portable.h"

#include "cpu/kernels/table.h"

namespace twite::cpu {

Kernels portable_kernels() { return make_kernels<Portable>("portable"); }

}  // namespace twite::cpu
