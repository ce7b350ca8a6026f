#pragma once

// Drivers are opened at run time, so that the library loads on machines that have none.

#include <dlfcn.h>

#include "base/status.h"

namespace twite::gpu {

// The library is never unloaded: drivers keep threads running.
inline Result<void*> open_driver(const char* name) {
  void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  TWITE_REQUIRE(library != nullptr, "the driver cannot be loaded: {}", dlerror());
  return library;
}

// Fills in a table of functions, and remembers one that is missing.
class FunctionLoader {
 public:
  template <class Function, class Address>
  void load(Function& function, const char* name, Address address) {
    function = reinterpret_cast<Function>(address);
    if (function == nullptr) missing_ = name;
  }

  Status status() const { return missing_ ? invalid("the driver lacks {}", missing_) : Status(); }

 private:
  const char* missing_ = nullptr;
};

}  // namespace twite::gpu

// For use with a list of functions, inside a struct.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here.
#define TWITE_DECLARE_FUNCTION(name) decltype(&::name) name = nullptr;
