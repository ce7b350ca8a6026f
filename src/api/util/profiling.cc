#include "twite/profiling.h"

#include "cpu/instruction_set.h"
#include "cpu/peak.h"

namespace twite {

const char* cpu_instruction_set() { return cpu::best_kernels().name; }

double measure_peak(Arithmetic arithmetic) {
  return cpu::measure_peak(arithmetic == Arithmetic::kInt8);
}

}  // namespace twite
