#pragma once

// Small services of the process.

#include <cstddef>
#include <cstdint>
#include <span>

namespace twite {

// Never zero.
int64_t process_id();

// Fills up to 256 bytes with seeds from the system. False if it has none to give.
bool read_entropy(std::span<std::byte> bytes);

// Leaves a variable that is already set as it is.
void default_environment_variable(const char* name, const char* value);

// Keeps other threads from writing to `stderr`, so that a line written in parts stays whole.
class StderrLock {
 public:
  StderrLock();
  StderrLock(const StderrLock&) = delete;
  StderrLock& operator=(const StderrLock&) = delete;
  ~StderrLock();
};

}  // namespace twite
