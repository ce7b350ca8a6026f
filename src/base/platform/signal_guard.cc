#include "base/platform/signal_guard.h"

#include <array>
#include <csignal>

#include "base/platform/fork.h"

namespace twite {
namespace {

constexpr int kStandardSignals = 32;

// As the first of the guards that overlap found them.
struct KeptHandlers {
  int guards = 0;
  std::array<struct sigaction, kStandardSignals> actions{};
} kept_handlers;

}  // namespace

void SignalGuard::enter() {
  const std::lock_guard lock(process_mutex());
  if (kept_handlers.guards++ > 0) return;
  for (int signal = 1; signal < kStandardSignals; ++signal) {
    sigaction(signal, nullptr, &kept_handlers.actions[signal]);
  }
}

void SignalGuard::leave() {
  const std::lock_guard lock(process_mutex());
  --kept_handlers.guards;
  for (int signal = 1; signal < kStandardSignals; ++signal) {
    const struct sigaction& kept = kept_handlers.actions[signal];
    struct sigaction present = {};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler != kept.sa_handler) sigaction(signal, &kept, nullptr);
  }
}

}  // namespace twite
