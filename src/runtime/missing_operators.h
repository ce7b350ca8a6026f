// Operators that a model needs and the resolver lacks.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "tensorflow/lite/c/common.h"

namespace twite {

// Stands for a custom operator until a delegate takes its node. `name` is borrowed.
TfLiteRegistration unresolved_placeholder(const char* name);

// Collects all of them, so that a user learns of every one at the first attempt.
class MissingOperators {
 public:
  void add_builtin(int code, int version) { builtins_.emplace(code, version); }
  void add_custom(const char* name) { customs_.emplace(name); }

  bool has_builtins() const { return !builtins_.empty(); }

  // One line that names each, and says what can be done.
  std::string message() const;

 private:
  std::set<std::pair<int, int>> builtins_;
  std::set<std::string> customs_;
};

}  // namespace twite
