#pragma once

#include <cstddef>
#include <cstdint>

#include "base/status.h"

namespace twite {

// Checks that `bytes` of `data`, at any alignment, are the buffer of a tensor of `count` strings.
// A tensor without elements may also have no bytes at all.
Status check_string_table(const char* data, size_t bytes, int64_t count);

}  // namespace twite
