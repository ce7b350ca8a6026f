#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace twite::cli {

// Decides which files the command may replace: those that it has made itself, which it knows by a
// mark in their first bytes, and any other if it is told to. Never one that it reads.
class WriteGuard {
 public:
  using IsOwn = bool (*)(std::string_view start);

  explicit WriteGuard(bool overwrites) : overwrites_(overwrites) {}

  // The file is one that the command reads. A path that leads into a bundle protects the bundle.
  void protect(const std::string& path);
  // Under whatever name.
  bool is_protected(const std::string& path) const;

  // Throws unless the path may be written. `kind` is what `is_own` recognises, as in "a drawing".
  void check(const std::string& path, const char* kind, IsOwn is_own) const;

 private:
  bool overwrites_;
  std::set<std::pair<dev_t, ino_t>> inputs_;
};

}  // namespace twite::cli
