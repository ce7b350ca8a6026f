#include "base/fork.h"

#include <pthread.h>

namespace twite {
namespace {

constinit std::mutex mutex;
int forks = 0;

// At load time, since on first use it would itself be something that a fork can cut in two.
[[gnu::constructor]] void watch_forks() {
  const auto enter_child = [] {
    ++forks;
    mutex.unlock();
  };
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, enter_child);
}

}  // namespace

int fork_count() { return forks; }

std::mutex& process_mutex() { return mutex; }

}  // namespace twite
