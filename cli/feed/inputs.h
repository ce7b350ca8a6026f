// Makes the contents of a model's input.
#pragma once

#include <string>

#include "feed/input.h"
#include "feed/job.h"

namespace twite::cli {

Input read_input(const std::string& path, const InputSpec& input, const Job& job);

// Whether a file of this name is meant for such an input.
bool is_named_for(const std::string& path, const InputSpec& input);

// The same values on every call: noise for signals, and zeros for what may be an index.
Array random_input(const InputSpec& input);

}  // namespace twite::cli
