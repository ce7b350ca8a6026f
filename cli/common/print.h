// Formatted text on the standard output.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace twite::cli {

// Unlike fmt::print, it leaves a failure in the stream, where the command looks for it at the end.
template <class... Values>
void print(fmt::format_string<Values...> format, Values&&... values) {
  std::fputs(fmt::format(format, std::forward<Values>(values)...).c_str(), stdout);
}

}  // namespace twite::cli
