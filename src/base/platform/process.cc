#include "base/platform/process.h"

#include <sys/random.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace twite {

int64_t process_id() { return getpid(); }

bool read_entropy(std::span<std::byte> bytes) {
  return getentropy(bytes.data(), bytes.size()) == 0;
}

void default_environment_variable(const char* name, const char* value) {
  setenv(name, value, /*overwrite=*/0);
}

StderrLock::StderrLock() { flockfile(stderr); }

StderrLock::~StderrLock() { funlockfile(stderr); }

}  // namespace twite
