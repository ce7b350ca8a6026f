#include "base/status.h"

namespace twite {

struct Status::Formatted : Failure {
  Formatted(ErrorKind kind, std::string formatted) : Failure{kind}, text(std::move(formatted)) {
    message = text.c_str();
  }

  std::string text;
};

constinit const Status::Failure Status::kOutOfMemory = {ErrorKind::kExhausted, "Out of memory."};

Status Status::failure(ErrorKind kind, const char* pattern,
                       std::initializer_list<FormatArgument> arguments) {
  Status status;
  status.failure_.reset(new Formatted(kind, format_list(pattern, arguments)));
  return status;
}

Status Status::out_of_memory() noexcept {
  Status status;
  status.failure_.reset(&kOutOfMemory);
  return status;
}

// Out of line, because every function that returns early would otherwise carry a copy.
void Status::Deleter::operator()(const Failure* failure) const {
  if (failure != &kOutOfMemory) delete static_cast<const Formatted*>(failure);
}

}  // namespace twite
