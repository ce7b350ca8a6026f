// Included ahead of every source of the library, so that its function-local statics use the guards
// of static_guard.cc. Those of the C++ runtime would make a forked child wait forever for a static
// that another thread of its parent had begun to initialize.
#pragma once

asm(".set __cxa_guard_acquire, twite_guard_acquire\n"
    ".set __cxa_guard_release, twite_guard_release\n"
    ".set __cxa_guard_abort, twite_guard_abort");
