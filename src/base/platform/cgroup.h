#pragma once

// What this process's control groups allow it, in version 1 or 2: the tightest limit of its own
// group and of those above it. `root` goes before each absolute path, and is empty outside tests.

#include <cstdint>
#include <optional>
#include <string>

namespace twite {

// In cores, rounded up. Nothing if none is set or readable.
std::optional<int64_t> cpu_quota(const std::string& root);

// How many bytes the process may use in all, of a machine that has `memory` and `swap`.
int64_t memory_allowance(const std::string& root, int64_t memory, int64_t swap);

}  // namespace twite
