#pragma once

// Shared libraries that are opened by name, at run time.

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"

namespace twite {

// A handle, which is copied freely. The library is never unloaded, because drivers and plugins keep
// threads and exit handlers of their own. Failures are in the dynamic linker's words.
class SharedLibrary {
 public:
  // When the library's own imports are looked up, and so when a missing one is noticed.
  enum class Binding : uint8_t { kAtLoad, kAtFirstCall };

  // `name` is a path, or is searched for. What the library exports does not become global.
  static Result<SharedLibrary> load(const char* name, Binding binding);
  // Nothing unless the process has loaded it.
  static std::optional<SharedLibrary> if_loaded(const char* name);
  static std::vector<std::string> loaded_paths();

  // What it exports under `name`, or null.
  void* symbol(const char* name) const;
  Result<void*> required_symbol(const char* name) const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace twite
