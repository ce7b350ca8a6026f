#pragma once

// Drivers are opened at run time, so that the library loads on machines that have none.

#include <string_view>

#include "base/platform/shared_library.h"
#include "base/status.h"

namespace twite::gpu {

Result<SharedLibrary> open_driver(const char* name);

// A forked child has the drivers' locks, in whatever state, but not their threads, so any call
// into one may hang. This comes before each use of a device, and fails in such a child.
Status claim_drivers();
// Whether this is such a child. It leaves the drivers' objects unreleased.
bool drivers_are_inherited();

// Whether a device of this name computes on the CPU. Layers such as Zink, ANGLE and virgl include
// the name of what is beneath them.
bool names_software_renderer(std::string_view name);

// Fills in a table of functions, and remembers one that is missing.
class FunctionLoader {
 public:
  template <class Function, class Address>
  void load(Function& function, const char* name, Address address) {
    function = reinterpret_cast<Function>(address);
    if (function == nullptr) missing_ = name;
  }

  Status status() const {
    return missing_ ? system_failure("the driver lacks {}", missing_) : Status();
  }

 private:
  const char* missing_ = nullptr;
};

}  // namespace twite::gpu

// For use with a list of functions, inside a struct.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here.
#define TWITE_DECLARE_FUNCTION(name) decltype(&::name) name = nullptr;
