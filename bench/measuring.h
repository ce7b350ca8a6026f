// What the benchmarks of scale share.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace twite::bench {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s failed\n", what);
  std::exit(1);
}

inline double cpu_milliseconds() {
  return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

inline long resident_kilobytes() {
  long pages = 0;
  std::FILE* facts = std::fopen("/proc/self/statm", "r");
  require(facts && std::fscanf(facts, "%*d %ld", &pages) == 1, "reading /proc/self/statm");
  std::fclose(facts);
  return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

}  // namespace twite::bench
