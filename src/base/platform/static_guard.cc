// The Itanium ABI's guards of function-local statics, with the rule of pthread_once: a child takes
// over an initialization that was under way at the fork.
//
// A guard's first word is 0, then `claim()` while a thread initializes, then 1. The compiler's
// inline test reads only the lowest byte.

#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>
#include <thread>

#include "base/platform/fork.h"

namespace twite {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t kInitialized = 1;

uint32_t claim() { return static_cast<uint32_t>(fork_count() + 1) << 8; }

}  // namespace

// Returns whether the caller is to initialize.
extern "C" int twite_guard_acquire(std::atomic<uint32_t>* guard) {
  for (uint32_t state = *guard; state != kInitialized; state = *guard) {
    if (state == claim()) {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    } else if (guard->compare_exchange_strong(state, claim())) {
      return 1;
    }
  }
  return 0;
}

extern "C" void twite_guard_release(std::atomic<uint32_t>* guard) { *guard = kInitialized; }

extern "C" void twite_guard_abort(std::atomic<uint32_t>* guard) { *guard = 0; }

}  // namespace twite
