#include "common/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "common/text.h"

namespace twite::cli {
namespace {

// One very long name should not push the other columns off the screen in every row.
constexpr size_t kWidestColumn = 44;

// In columns of the terminal as fmt counts them, up to the widest.
size_t width_of(const std::string& text) {
  const size_t padding = fmt::formatted_size("{:{}}", text, kWidestColumn) - text.size();
  return kWidestColumn - padding;
}

}  // namespace

void print_table(std::string_view alignment, const std::vector<Row>& rows) {
  std::vector<size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = width_of(printable(row[i]));
      const bool runs_on = i + 1 == row.size() && alignment.at(i) == 'l';
      if (!runs_on) widths.at(i) = std::max(widths.at(i), width);
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      line += alignment[i] == 'r' ? fmt::format("  {:>{}}", cell, widths[i])
                                  : fmt::format("  {:<{}}", cell, widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    std::puts(line.c_str());
  }
}

}  // namespace twite::cli
