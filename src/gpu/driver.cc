#include "gpu/driver.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <string>

#include "base/platform/fork.h"

namespace twite::gpu {
namespace {

constexpr int kNoProcess = -1;

// The `fork_count` of the process that first turned to a driver.
constinit std::atomic<int> driver_owner = kNoProcess;

}  // namespace

Result<SharedLibrary> open_driver(const char* name) {
  Result<SharedLibrary> library = SharedLibrary::load(name, SharedLibrary::Binding::kAtLoad);
  if (!library.ok()) return wrap(library, "the driver cannot be loaded: {}");
  return library;
}

Status claim_drivers() {
  int unclaimed = kNoProcess;
  driver_owner.compare_exchange_strong(unclaimed, fork_count());
  TWITE_REQUIRE_OR(
      !drivers_are_inherited(),
      system_failure(
          "The GPU cannot be used here: this process was forked from one that had turned to "
          "a GPU driver, and drivers do not survive a fork. Fork before the first use of the "
          "GPU, or start a new process, as Python's 'spawn' method does."));
  return {};
}

bool drivers_are_inherited() {
  const int owner = driver_owner;
  return owner != kNoProcess && owner != fork_count();
}

bool names_software_renderer(std::string_view name) {
  constexpr std::string_view kRenderers[] = {"llvmpipe", "lavapipe",    "softpipe",    "swrast",
                                             "software", "swiftshader", "basic render"};
  std::string lower(name);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower.starts_with("swr ") || std::ranges::any_of(kRenderers, [&](std::string_view known) {
           return lower.find(known) != std::string::npos;
         });
}

}  // namespace twite::gpu
