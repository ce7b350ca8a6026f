#include "common/text.h"

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <cstring>

namespace twite::cli {
namespace {

bool is_character(char32_t code) { return code <= 0x10ffff && (code < 0xd800 || code > 0xdfff); }

bool is_harmless(char32_t code) {
  const bool controls = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return is_character(code) && !controls && !reorders;
}

// The length of the first character if it is well-formed and allowed, or else zero.
size_t allowed_length(std::string_view text, bool (*is_allowed)(char32_t)) {
  constexpr char32_t kSmallestOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(first);
  if (length == 0) return is_allowed(first) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  return code >= kSmallestOfLength[length] && is_allowed(code) ? length : 0;
}

std::string escape(std::string_view text, bool (*is_allowed)(char32_t)) {
  std::string result;
  while (!text.empty()) {
    if (const size_t length = allowed_length(text, is_allowed); length > 0) {
      result += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
      text.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) { return escape(text, is_harmless); }

std::string as_utf8(std::string_view text) { return escape(text, is_character); }

bool mentions(const std::string& text, const char* word) {
  return strcasestr(text.c_str(), word) != nullptr;
}

std::string counted(size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string rounded(double value, int digits) { return fmt::format("{:.{}g}", value, digits); }

std::string with_prefix(double value, const std::string& unit) {
  std::string prefix;
  for (const char* next : {"k", "M", "G", "T", "P"}) {
    if (value < 999.5) break;
    value /= 1000;
    prefix = next;
  }
  return joined({rounded(value, 3), prefix + unit}, " ");
}

std::string joined(const std::vector<std::string>& parts, const char* separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (!text.empty() && !part.empty()) text += separator;
    text += part;
  }
  return text;
}

}  // namespace twite::cli
