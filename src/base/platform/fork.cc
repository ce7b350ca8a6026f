#include "base/platform/fork.h"

#include <pthread.h>

namespace twite {
namespace {

constinit std::mutex mutex;
// Read-locked with each ForkSafeMutex. By default a waiting writer holds up no reader, so a thread
// can take a second one.
pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;
int forks = 0;

// At load time, since on first use it would itself be something that a fork can cut in two.
[[gnu::constructor]] void watch_forks() {
  const auto before = [] {
    pthread_rwlock_wrlock(&fork_gate);
    mutex.lock();
  };
  const auto in_parent = [] {
    mutex.unlock();
    pthread_rwlock_unlock(&fork_gate);
  };
  const auto in_child = [] {
    ++forks;
    mutex.unlock();
    pthread_rwlock_init(&fork_gate, nullptr);  // It counts readers that were waiting, and are gone.
  };
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace

int fork_count() { return forks; }

std::mutex& process_mutex() { return mutex; }

void ForkSafeMutex::lock() {
  pthread_rwlock_rdlock(&fork_gate);
  mutex_.lock();
}

void ForkSafeMutex::unlock() {
  mutex_.unlock();
  pthread_rwlock_unlock(&fork_gate);
}

}  // namespace twite
