#include "base/log.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace twite {

bool logs_info() {
  static const bool enabled = [] {
    const char* level = std::getenv("TWITE_LOG");
    return level != nullptr && std::strcmp(level, "info") == 0;
  }();
  return enabled;
}

void write_log_line(const std::string& line) { std::fprintf(stderr, "twite: %s\n", line.c_str()); }

}  // namespace twite
