#include "base/guard.h"

#include <exception>
#include <new>
#include <stdexcept>
#include <system_error>

#include "base/memory_budget.h"

namespace twite {
namespace {

// An empty message would read as success in an Outcome.
const char* cause_of(const std::exception& exception) {
  return *exception.what() != '\0' ? exception.what()
                                   : "An exception without a message was thrown.";
}

Status describe_current_exception() {
  try {
    throw;
  } catch (const PastMemoryLimit& exception) {
    return exhausted("{}", exception.what());
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory();
  } catch (const std::length_error& exception) {
    return exhausted("{}", cause_of(exception));
  } catch (const std::system_error& exception) {
    return system_failure("{}", cause_of(exception));
  } catch (const std::exception& exception) {
    return internal_failure("{}", cause_of(exception));
  } catch (...) {
    return internal_failure("An exception that is no std::exception was thrown.");
  }
}

}  // namespace

Status guard_internal::status_of_current_exception() {
  // `pthread_exit` unwinds with what is no C++ exception, and to stop that aborts the process.
  // Python ends its daemon threads so, in the midst of a callback.
  if (!std::current_exception()) throw;
  try {
    return describe_current_exception();
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory();
  }
}

std::string copy_message(const char* message) {
  Result<std::string> copy = guarded([&] { return std::string(message); });
  // "Out of memory." fits inside the string object itself.
  return copy.ok() ? *std::move(copy) : std::string(copy.message());
}

}  // namespace twite
