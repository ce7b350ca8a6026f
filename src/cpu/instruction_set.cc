#include "cpu/instruction_set.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "base/log.h"

namespace twite::cpu {
namespace {

std::vector<Kernels> detect_kernels() {
  std::vector<Kernels> sets = {portable_kernels()};
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return sets;
  sets.push_back(avx2_kernels());
  if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
      !__builtin_cpu_supports("avx512vl")) {
    return sets;
  }
  sets.push_back(avx512_kernels());
  if (__builtin_cpu_supports("avx512vnni")) sets.push_back(avx512_vnni_kernels());
#endif
  return sets;
}

const Kernels& choose_kernels() {
  const std::span<const Kernels> sets = supported_kernels();
  const char* setting = std::getenv("TWITE_MAX_ISA");
  const std::string_view cap = setting ? setting : "";
  for (const Kernels& set : sets) {
    if (set.name == cap) return set;
  }
  // A set that this processor lacks caps nothing.
  constexpr std::array<std::string_view, 6> kKnown = {"",           "avx2", "avx512",
                                                      "avx512vnni", "neon", "neondot"};
  if (std::find(kKnown.begin(), kKnown.end(), cap) == kKnown.end()) {
    log_warning("TWITE_MAX_ISA={} is ignored; use portable, avx2, avx512 or avx512vnni", cap);
  }
  return sets.back();
}

}  // namespace

std::span<const Kernels> supported_kernels() {
  static const std::vector<Kernels> sets = detect_kernels();
  return sets;
}

const Kernels& best_kernels() {
  static const Kernels& chosen = choose_kernels();
  return chosen;
}

}  // namespace twite::cpu
