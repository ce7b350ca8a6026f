#include "common/messages.h"

#include <fmt/format.h>

#include <cstdio>
#include <set>

#include "common/progress.h"
#include "common/text.h"

namespace twite::cli {

void complain(std::string_view message) {
  erase_progress();
  std::fputs(fmt::format("twite: {}\n", printable(message)).c_str(), stderr);
}

void warn(const std::string& message) {
  static std::set<std::string> given;
  if (given.insert(message).second) complain("warning: " + message);
}

}  // namespace twite::cli
