#include "formats/ultralytics.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "formats/byte_order.h"
#include "formats/format_error.h"

namespace twite::cli {
namespace {

// JSON has only \uXXXX, and spells larger codes as UTF-16 does.
std::string json_escape(std::string_view hexadecimal) {
  uint32_t code = 0;
  std::from_chars(hexadecimal.data(), hexadecimal.data() + hexadecimal.size(), code, 16);
  if (code <= 0xffff) return fmt::format("\\u{:04x}", code);
  return fmt::format("\\u{:04x}\\u{:04x}", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
}

// Takes a string in either kind of quotes off the front of `text`, and spells it as JSON does.
std::string take_string(std::string_view& text) {
  const char quote = text[0];
  std::string json = "\"";
  for (skip(text, 1); !text.empty() && text[0] != quote;) {
    const std::string_view unit = text.substr(0, text[0] == '\\' ? 2 : 1);
    skip(text, unit.size());
    if (unit == "\\x" || unit == "\\U") {
      const size_t digits = unit == "\\x" ? 2 : 8;
      json += json_escape(text.substr(0, digits));
      skip(text, digits);
    } else {
      json += unit == "\\'" ? "'" : unit == "\"" ? "\\\"" : unit;
    }
  }
  skip(text, 1);
  return json + '"';
}

// Tuples become lists, and numbers and constants strings, which lets numbers be keys:
//   {0: 'cat', 'size': (1, None)}  becomes  {"0":"cat","size":["1","None"]}
// JSON itself keeps its structure and its strings.
std::string python_to_json(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  constexpr std::string_view kWordEnds = " \t\r\n{}[]():,'\"";
  std::string json;
  while (!text.empty()) {
    const char letter = text[0];
    if (letter == '\'' || letter == '"') {
      json += take_string(text);
    } else if (const size_t length = text.find_first_of(kWordEnds); length > 0) {
      // Of a call such as PosixPath('data'), the arguments are kept.
      const std::string_view word = text.substr(0, length);
      skip(text, length);
      if (!text.starts_with('(')) json += '"' + std::string(word) + '"';
    } else {
      if (letter == ')' && json.ends_with(',')) json.pop_back();
      if (kSpaces.find(letter) == kSpaces.npos) {
        json += letter == '(' ? '[' : letter == ')' ? ']' : letter;
      }
      skip(text, 1);
    }
  }
  return json;
}

// A map from numbers to names, or a list of names.
Labels read_names(const nlohmann::json& listed) {
  Labels::Names names;
  for (const auto& item : listed.items()) {
    const std::string& key = item.key();
    int index = -1;
    const char* end = std::from_chars(key.data(), key.data() + key.size(), index).ptr;
    if (index < 0 || *end != '\0' || !item.value().is_string()) {
      throw FormatError("its names are not those of numbered classes");
    }
    names.emplace(index, item.value().get<std::string>());
  }
  return Labels(std::move(names));
}

}  // namespace

std::optional<UltralyticsDescription> decode_ultralytics(std::string_view text) {
  const auto fields = nlohmann::json::parse(python_to_json(text), nullptr, false);
  if (!fields.is_object()) throw FormatError("is neither a JSON object nor a Python dict");
  const bool is_theirs = (fields.contains("author") && fields["author"] == "Ultralytics") ||
                         fields.contains("task") || fields.contains("imgsz");
  if (!is_theirs || !fields.contains("names")) return std::nullopt;
  return UltralyticsDescription{read_names(fields["names"])};
}

}  // namespace twite::cli
