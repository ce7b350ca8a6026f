#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace twite::cli {

// Without the spaces and tabs around it.
std::string_view trim(std::string_view text);

// The trimmed lines of text in UTF-8, or in UTF-16 with a byte-order mark, with any line endings.
// What follows the last ending is a line, even if it is empty.
std::vector<std::string> text_lines(std::string_view file);

}  // namespace twite::cli
