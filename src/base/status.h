#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "base/format.h"

namespace twite {

// Whose fault a failure is, and so what a caller can do about it.
enum class ErrorKind : uint8_t {
  kInvalid,      // The model or the call is wrong.
  kUnsupported,  // It is valid, but twite lacks what it needs.
  kExhausted,    // Memory has run out, or a limit is passed.
  kCancelled,    // By a request, or by the deadline.
  kSystem,       // The operating system, a driver or a device has failed.
  kInternal,     // A fault in twite, or in an operator or callback that it was given.
};

// Success, or a failure: its kind, and a message that names the cause. Success is a null pointer.
class [[nodiscard]] Status {
 public:
  Status() = default;
  [[gnu::cold]] static Status failure(ErrorKind kind, const char* pattern,
                                      std::initializer_list<FormatArgument> arguments);
  // The one failure that takes no memory to make.
  static Status out_of_memory() noexcept;

  bool ok() const { return failure_ == nullptr; }
  bool is(ErrorKind kind) const { return !ok() && failure_->kind == kind; }
  // Only of a failure.
  ErrorKind kind() const { return failure_->kind; }
  // Empty on success.
  const char* message() const { return ok() ? "" : failure_->message; }

 private:
  struct Failure {
    ErrorKind kind;
    const char* message;
  };
  struct Formatted;
  struct Deleter {
    void operator()(const Failure* failure) const;
  };

  static const Failure kOutOfMemory;

  std::unique_ptr<const Failure, Deleter> failure_;
};

// Failures of each kind, whose messages are built as by `format`.
template <class... Arguments>
Status invalid(const char* pattern, const Arguments&... arguments) {
  return Status::failure(ErrorKind::kInvalid, pattern, {FormatArgument(arguments)...});
}

template <class... Arguments>
Status unsupported(const char* pattern, const Arguments&... arguments) {
  return Status::failure(ErrorKind::kUnsupported, pattern, {FormatArgument(arguments)...});
}

template <class... Arguments>
Status exhausted(const char* pattern, const Arguments&... arguments) {
  return Status::failure(ErrorKind::kExhausted, pattern, {FormatArgument(arguments)...});
}

template <class... Arguments>
Status cancelled(const char* pattern, const Arguments&... arguments) {
  return Status::failure(ErrorKind::kCancelled, pattern, {FormatArgument(arguments)...});
}

template <class... Arguments>
Status system_failure(const char* pattern, const Arguments&... arguments) {
  return Status::failure(ErrorKind::kSystem, pattern, {FormatArgument(arguments)...});
}

template <class... Arguments>
Status internal_failure(const char* pattern, const Arguments&... arguments) {
  return Status::failure(ErrorKind::kInternal, pattern, {FormatArgument(arguments)...});
}

// Says where a failed Status or Result arose, and keeps its kind. Its message fills the last "{}":
// `wrap(tensor, "tensor {}: {}", 3)`.
template <class Failed, class... Arguments>
Status wrap(const Failed& cause, const char* pattern, const Arguments&... arguments) {
  return Status::failure(cause.kind(), pattern, {FormatArgument(arguments)..., cause.message()});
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
  ErrorKind kind() const { return status_.kind(); }
  const char* message() const { return status_.message(); }
  Status status() && { return std::move(status_); }

  T value_or(T fallback) && { return std::move(value_).value_or(std::move(fallback)); }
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

// Returns `failure` unless `condition` holds. Only then is it made.
#define TWITE_REQUIRE_OR(condition, failure) \
  do {                                       \
    if (!(condition)) return failure;        \
  } while (false)

// The same for the commonest kind: returns `invalid(...)`.
#define TWITE_REQUIRE(condition, ...) TWITE_REQUIRE_OR(condition, ::twite::invalid(__VA_ARGS__))

// And for what is valid, but beyond the code at hand: returns `unsupported(...)`.
#define TWITE_SUPPORT_ONLY(condition, ...) \
  TWITE_REQUIRE_OR(condition, ::twite::unsupported(__VA_ARGS__))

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
