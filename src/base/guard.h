#pragma once

// The guard at the API. Inside twite a failure is a Status, and only allocations throw; but an
// application's operators and callbacks may throw anything, and its callers may be written in C.

#include <string>
#include <type_traits>

#include "base/status.h"

namespace twite {
namespace guard_internal {

template <class T>
struct Fallible {
  using Type = Result<T>;
};
template <class T>
struct Fallible<Result<T>> : Fallible<T> {};
template <>
struct Fallible<Status> {
  using Type = Status;
};
template <>
struct Fallible<void> : Fallible<Status> {};

// Only within a handler.
[[gnu::cold]] Status status_of_current_exception();

}  // namespace guard_internal

// Runs `work`, and turns what it throws into a failure that names the cause:
//
//   std::bad_alloc, std::length_error   kExhausted
//   std::system_error                   kSystem
//   anything else                       kInternal
//
// Without the memory for that message, the failure is `Status::out_of_memory()`. It gives a Status
// if `work` gives one or nothing, and otherwise a Result. Only the unwinding of a thread that is
// being ended passes through.
template <class Work>
typename guard_internal::Fallible<std::invoke_result_t<Work&>>::Type guarded(Work&& work) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work&>>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (...) {
    return guard_internal::status_of_current_exception();
  }
}

// A failure's message as a string for the application, even when there is no memory left for one.
std::string copy_message(const char* message);

}  // namespace twite
