#include "twite/signal_handlers.h"

#include "base/platform/signal_guard.h"

namespace twite {

KeepSignalHandlers::KeepSignalHandlers() { SignalGuard::enter(); }
KeepSignalHandlers::~KeepSignalHandlers() { SignalGuard::leave(); }

}  // namespace twite
