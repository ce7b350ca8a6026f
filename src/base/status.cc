#include "base/status.h"

namespace twite {

Status Status::failure(const char* pattern, std::initializer_list<FormatArgument> arguments) {
  Status status;
  status.message_.reset(new std::string(format_list(pattern, arguments)));
  return status;
}

// Out of line, because every function that returns early would otherwise carry a copy.
void Status::Deleter::operator()(std::string* message) const { delete message; }

}  // namespace twite
