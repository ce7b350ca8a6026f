#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "base/format.h"

namespace twite {

// Success, or a message that names the cause of a failure. Success is a null pointer.
class [[nodiscard]] Status {
 public:
  Status() = default;
  [[gnu::cold]] static Status failure(const char* pattern,
                                      std::initializer_list<FormatArgument> arguments);

  bool ok() const { return message_ == nullptr; }
  // Empty on success.
  const char* message() const { return ok() ? "" : message_->c_str(); }

 private:
  struct Deleter {
    void operator()(std::string* message) const;
  };
  std::unique_ptr<std::string, Deleter> message_;
};

// A failure whose message is built as by `format`.
template <class... Arguments>
Status invalid(const char* pattern, const Arguments&... arguments) {
  return Status::failure(pattern, {FormatArgument(arguments)...});
}

// A value, or the failure that explains why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a function returns either as it is.
  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  Result(Status failure) : status_(std::move(failure)) {}
  // NOLINTEND(google-explicit-constructor)

  bool ok() const { return value_.has_value(); }
  const char* message() const { return status_.message(); }
  Status status() && { return std::move(status_); }

  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace twite

// Returns the failure of `call`, which gives a Status.
#define TWITE_TRY(call)                                                                 \
  do {                                                                                  \
    if (::twite::Status twite_status = (call); !twite_status.ok()) return twite_status; \
  } while (false)

// Returns `invalid(...)` unless `condition` holds.
#define TWITE_REQUIRE(condition, ...)                       \
  do {                                                      \
    if (!(condition)) return ::twite::invalid(__VA_ARGS__); \
  } while (false)

// Assigns the value of a Result to `target`, which may be a declaration, or returns its failure.
#define TWITE_ASSIGN(target, ...) \
  TWITE_ASSIGN_THROUGH(TWITE_JOIN(twite_result_, __LINE__), target, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` and `result` are declared here.
#define TWITE_ASSIGN_THROUGH(result, target, ...)      \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define TWITE_JOIN(a, b) TWITE_JOIN_EXPANDED(a, b)
#define TWITE_JOIN_EXPANDED(a, b) a##b
