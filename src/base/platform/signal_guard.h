#pragma once

namespace twite {

// Puts back, when it ends, the signal handlers that the process had. twite/signal_handlers.h says
// why, and offers it to applications.
class SignalGuard {
 public:
  SignalGuard() { enter(); }
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
  ~SignalGuard() { leave(); }

  static void enter();
  static void leave();
};

}  // namespace twite
