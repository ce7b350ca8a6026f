#include "turns.h"

#include <pthread.h>

#include "support.h"

namespace twite::python {
namespace {

int forks = 0;

[[gnu::constructor]] void count_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
}

}  // namespace

Turns::Turn Turns::take() {
  if (is_abandoned()) {
    raise(PyExc_RuntimeError,
          "This process was forked while another thread was using the interpreter, which it left "
          "in the middle of a call. Create a new one here, or use twite.Session.");
  }
  Turn turn(mutex_, std::try_to_lock);
  if (!turn) without_gil([&] { turn.lock(); });
  return turn;
}

// No thread of a child takes a turn until this has found the mutex free.
bool Turns::is_abandoned() {
  if (forks_seen_ == forks) return false;
  if (!Turn(mutex_, std::try_to_lock)) return true;
  forks_seen_ = forks;
  return false;
}

}  // namespace twite::python
