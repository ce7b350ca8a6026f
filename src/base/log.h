#pragma once

#include <string>

#include "base/format.h"

namespace twite {

// Whether TWITE_LOG=info is set. The library is otherwise silent about what goes well.
bool logs_info();

void write_log_line(const std::string& line);

template <class... Arguments>
void log_info(const char* pattern, const Arguments&... arguments) {
  if (logs_info()) write_log_line(format(pattern, arguments...));
}

// For a setting that is ignored, where there is no error reporter to tell.
template <class... Arguments>
void log_warning(const char* pattern, const Arguments&... arguments) {
  write_log_line("warning: " + format(pattern, arguments...));
}

}  // namespace twite
