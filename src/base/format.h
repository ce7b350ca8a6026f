#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace twite {

class Shape;

// Specialized, with a function `of`, for each enum that messages name.
template <class Enum>
struct Spelling;

// One argument of `format`. Its type is erased, so that a message costs its caller little code.
class FormatArgument {
 public:
  // NOLINTBEGIN(google-explicit-constructor): arguments convert where they are written.
  template <std::integral T>
  FormatArgument(T value) : kind_(Kind::kInteger), integer_(static_cast<int64_t>(value)) {}
  FormatArgument(double value) : kind_(Kind::kReal), real_(value) {}
  FormatArgument(std::string_view text) : kind_(Kind::kText), text_(text) {}
  FormatArgument(const char* text) : FormatArgument(std::string_view(text ? text : "")) {}
  FormatArgument(const std::string& text) : FormatArgument(std::string_view(text)) {}
  FormatArgument(const Shape& shape) : kind_(Kind::kShape), shape_(&shape) {}
  template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
  FormatArgument(Enum value) : FormatArgument(Spelling<Enum>::of(value)) {}
  // NOLINTEND(google-explicit-constructor)

  void append_to(std::string& out) const;

 private:
  enum class Kind : uint8_t { kInteger, kReal, kText, kShape };

  Kind kind_;
  union {
    int64_t integer_;
    double real_;
    std::string_view text_;
    const Shape* shape_;
  };
};

std::string format_list(const char* pattern, std::initializer_list<FormatArgument> arguments);

// Replaces each "{}" with the next argument: a number, text, a shape or an element type.
template <class... Arguments>
std::string format(const char* pattern, const Arguments&... arguments) {
  return format_list(pattern, {FormatArgument(arguments)...});
}

}  // namespace twite
