#include "base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace twite {

int available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return std::max(CPU_COUNT(&allowed), 1);
  return static_cast<int>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

int64_t level2_cache_bytes() {
  static const int64_t bytes = [] {
    constexpr int64_t kKiB = 1024;
#ifdef _SC_LEVEL2_CACHE_SIZE
    const int64_t reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (reported > 0) return std::clamp(reported, 256 * kKiB, 2048 * kKiB);
#endif
    return 512 * kKiB;
  }();
  return bytes;
}

}  // namespace twite
