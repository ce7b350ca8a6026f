#include "formats/label_numbers.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <set>

#include "formats/text_lines.h"

namespace twite::cli {
namespace {

constexpr const char* kSeparators = " \t:,;=|";
const std::set<std::string> kNumberWords = {"id", "ids", "idx", "index", "number"};
const std::set<std::string> kNameWords = {"name",  "names",   "label",    "labels",
                                          "class", "classes", "category", "categories"};

// "Class_ID" and "classId" both have "class" and "id".
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  unsigned char last = ' ';
  for (const unsigned char letter : text) {
    const auto is_in_word = [](unsigned char c) { return std::isalnum(c) || c > 127; };
    if (is_in_word(letter)) {
      if (!is_in_word(last) || (std::islower(last) && std::isupper(letter))) words.emplace_back();
      words.back() += static_cast<char>(std::tolower(letter));
    }
    last = letter;
  }
  return words;
}

// A field of a CSV file has quotes around it if need be, and then doubles its own.
std::string unquoted(std::string_view field) {
  field = trim(field);
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return std::string(field);
  std::string text;
  for (size_t i = 1; i + 1 < field.size(); i += field[i] == '"' ? 2 : 1) text += field[i];
  return text;
}

std::vector<std::string> fields_of(std::string_view line, char separator) {
  std::vector<std::string> fields;
  bool is_quoted = false;
  for (size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at == line.size() || (line[at] == separator && !is_quoted)) {
      fields.push_back(unquoted(line.substr(start, at - start)));
      start = at + 1;
    } else if (line[at] == '"') {
      is_quoted = !is_quoted;
    }
  }
  return fields;
}

std::optional<NumberedName> numbered(std::string_view number, std::string_view name) {
  std::string digits = unquoted(number);
  // "3." counts a list, and "3.0" is a spreadsheet's.
  if (digits.ends_with(".0")) digits.pop_back();
  if (digits.ends_with('.') || digits.ends_with(')')) digits.pop_back();
  int value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || *end != '\0' || value < 0) return std::nullopt;
  return NumberedName{static_cast<size_t>(value), std::string(name)};
}

std::optional<NumberedName> number_in_front(std::string_view line) {
  const size_t end = line.find_first_of(kSeparators);
  const size_t name = line.find_first_not_of(kSeparators, end);
  if (name == line.npos) return std::nullopt;
  return numbered(line.substr(0, end), unquoted(line.substr(name)));
}

std::optional<NumberedName> number_at_end(std::string_view line) {
  const size_t start = line.find_last_of(kSeparators);
  const size_t name = line.find_last_not_of(kSeparators, start);
  if (start == line.npos || name == line.npos) return std::nullopt;
  return numbered(line.substr(start + 1), unquoted(line.substr(0, name + 1)));
}

// "1 star", "2 stars", "3 stars": without their numbers the names would not tell classes apart.
bool names_repeat(const std::vector<NumberedName>& rows) {
  std::set<std::string_view> units;
  for (const NumberedName& row : rows) {
    units.insert(std::string_view(row.name).substr(0, row.name.size() - row.name.ends_with('s')));
  }
  return units.size() * 2 <= rows.size();
}

// Whether the numbers are about as many as the rows, as those of classes are.
bool is_dense(const std::vector<NumberedName>& rows) {
  return std::all_of(rows.begin(), rows.end(),
                     [&](const NumberedName& row) { return row.number <= 2 * rows.size(); });
}

template <class Read>
std::optional<Numbering> number_each(std::span<const std::string> lines, const Read& read) {
  Numbering numbering;
  std::set<size_t> seen;
  for (const std::string& line : lines) {
    std::optional<NumberedName> row = read(line);
    if (!row || !seen.insert(row->number).second) return std::nullopt;
    numbering.rows.push_back(*std::move(row));
  }
  return numbering;
}

// The column whose title ends in one of the words, or with `best` in preference.
std::optional<size_t> column_named(const std::vector<std::string>& titles,
                                   const std::set<std::string>& words, const char* best) {
  std::optional<size_t> found;
  for (size_t i = 0; i < titles.size(); ++i) {
    const std::vector<std::string> title = words_of(titles[i]);
    if (title.empty() || !words.contains(title.back())) continue;
    if (title.back() == best) return i;
    if (!found) found = i;
  }
  return found;
}

std::optional<Numbering> number_by_header(const std::string& header,
                                          std::span<const std::string> lines) {
  const size_t at = header.find_first_of(",;\t");
  if (at == header.npos) return std::nullopt;
  const std::vector<std::string> titles = fields_of(header, header[at]);
  const std::optional<size_t> number = column_named(titles, kNumberWords, "index");
  const std::optional<size_t> name = column_named(titles, kNameWords, "name");
  if (!number || !name) return std::nullopt;
  return number_each(lines, [&](const std::string& line) {
    const std::vector<std::string> fields = fields_of(line, header[at]);
    return fields.size() == titles.size() ? numbered(fields[*number], fields[*name]) : std::nullopt;
  });
}

}  // namespace

bool is_column_header(const std::string& line) {
  const std::vector<std::string> words = words_of(line);
  const auto is_title = [](const std::string& word) {
    return kNameWords.contains(word) || kNumberWords.contains(word) || word == "display";
  };
  return !words.empty() &&
         (line.ends_with(':') || std::all_of(words.begin(), words.end(), is_title));
}

std::optional<Numbering> find_numbering(const std::string& header,
                                        std::span<const std::string> lines) {
  if (lines.empty()) return std::nullopt;
  if (std::optional<Numbering> columns = number_by_header(header, lines)) return columns;
  std::optional<Numbering> front = number_each(lines, number_in_front);
  std::optional<Numbering> back = number_each(lines, number_at_end);
  // A mere space may be part of a name, but any other separator makes a column of the numbers.
  const std::string& line = lines[0];
  const bool has_first_column = front && line[line.find_first_of(kSeparators)] != ' ';
  const bool has_last_column =
      back &&
      std::strchr(kSeparators, line[line.find_last_not_of(' ', line.find_last_of(kSeparators))]);
  if (front) front->is_doubtful = !has_first_column && names_repeat(front->rows);
  if (back) {
    back->is_doubtful = !has_last_column && (names_repeat(back->rows) || !is_dense(back->rows));
  }
  // Both ends have a number in "10 cents,1" and in "0 Class 1".
  const bool prefers_back =
      has_last_column && is_dense(back->rows) && !(has_first_column && is_dense(front->rows));
  return front && !prefers_back ? front : back;
}

}  // namespace twite::cli
