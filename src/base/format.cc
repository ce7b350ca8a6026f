#include "base/format.h"

#include <array>
#include <cstdio>

#include "base/shape.h"

namespace twite {

void FormatArgument::append_to(std::string& out) const {
  switch (kind_) {
    case Kind::kInteger:
      out += std::to_string(integer_);
      break;
    case Kind::kReal: {
      std::array<char, 32> digits{};
      std::snprintf(digits.data(), digits.size(), "%g", real_);
      out += digits.data();
      break;
    }
    case Kind::kText:
      out += text_;
      break;
    case Kind::kShape:
      out += '[';
      for (int axis = 0; axis < shape_->rank(); ++axis) {
        out += (axis > 0 ? ", " : "") + std::to_string((*shape_)[axis]);
      }
      out += ']';
      break;
  }
}

std::string format_list(const char* pattern, std::initializer_list<FormatArgument> arguments) {
  std::string out;
  std::string_view rest = pattern;
  for (const FormatArgument& argument : arguments) {
    const size_t slot = rest.find("{}");
    if (slot == std::string_view::npos) break;
    out += rest.substr(0, slot);
    argument.append_to(out);
    rest.remove_prefix(slot + 2);
  }
  out += rest;
  return out;
}

}  // namespace twite
