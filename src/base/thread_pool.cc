#include "base/thread_pool.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "base/denormals.h"
#include "base/machine.h"

namespace twite {
namespace {

// Long enough to bridge the serial steps inside a model, as waking a thread costs tens of
// microseconds, and short enough that an idle interpreter soon costs nothing.
constexpr auto kSpinTime = std::chrono::microseconds(500);
constexpr int kSpinsBetweenYields = 256;
constexpr uint64_t kOneAtEnd = uint64_t{1} << 32;

bool has_tasks(uint64_t share) { return static_cast<uint32_t>(share) < share >> 32; }

// Returns the task, or -1 if none is left.
int claim(std::atomic<uint64_t>& tasks, bool from_front) {
  uint64_t share = tasks.load(std::memory_order_relaxed);
  while (has_tasks(share)) {
    if (tasks.compare_exchange_weak(share, from_front ? share + 1 : share - kOneAtEnd,
                                    std::memory_order_acquire, std::memory_order_relaxed)) {
      return static_cast<int>(from_front ? static_cast<uint32_t>(share) : (share >> 32) - 1);
    }
  }
  return -1;
}

// Polls for a short while. If that fails it yields, in case the awaited thread needs this core.
template <class Condition>
bool spin_until(Condition condition) {
  for (int i = 0; i < kSpinsBetweenYields; ++i) {
    if (condition()) return true;
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
  }
  std::this_thread::yield();
  return false;
}

}  // namespace

ThreadPool::ThreadPool(int threads) : shares_(std::clamp(threads, 1, available_cores())) {}

ThreadPool::~ThreadPool() {
  is_stopping_ = true;
  ++wake_calls_;
  wake_calls_.notify_all();
  for (std::thread& worker : workers_) {
    // A forked child has the handles but not the threads, and may only forget them.
    if (getpid() == workers_process_) {
      worker.join();
    } else {
      new (&worker) std::thread();
    }
  }
}

void ThreadPool::start_workers() {
  workers_process_ = getpid();
  try {
    for (int thread = 1; thread < threads(); ++thread)
      workers_.emplace_back([this, thread] { work(thread); });
  } catch (const std::system_error&) {
    // The threads that did start take the shares of the others.
  }
}

void ThreadPool::run(int count, Job job) {
  if (is_busy_.exchange(true, std::memory_order_acquire)) {
    for (int task = 0; task < count; ++task) job.call(job.function, task, 0);
    return;
  }
  if (workers_process_ == 0) start_workers();
  job_ = job;
  unfinished_.store(count, std::memory_order_relaxed);
  const auto boundary = [&](uint64_t thread) {
    return (count * thread + threads() - 1) / threads();
  };
  for (int thread = threads() - 1; thread >= 0; --thread) {
    shares_[thread].tasks = boundary(thread) + boundary(thread + 1) * kOneAtEnd;
  }
  if (sleepers_ > 0) {
    ++wake_calls_;
    wake_calls_.notify_all();
  }
  take_tasks(0);
  while (!spin_until([&] { return unfinished_.load(std::memory_order_acquire) == 0; })) {
  }
  is_busy_.store(false, std::memory_order_release);
}

void ThreadPool::take_tasks(int thread) {
  int finished = 0;
  for (int distance = 0; distance < threads(); ++distance) {
    std::atomic<uint64_t>& tasks = shares_[(thread + distance) % threads()].tasks;
    for (int task = 0; (task = claim(tasks, distance == 0)) >= 0; ++finished)
      job_.call(job_.function, task, thread);
  }
  if (finished > 0) unfinished_.fetch_sub(finished, std::memory_order_release);
}

// Returns false when the pool is being destroyed.
bool ThreadPool::await_tasks(int thread) {
  const auto is_needed = [&] { return has_tasks(shares_[thread].tasks) || is_stopping_; };
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!spin_until(is_needed)) {
    if (std::chrono::steady_clock::now() < deadline) continue;
    const int calls = wake_calls_;
    ++sleepers_;
    if (!is_needed()) wake_calls_.wait(calls);
    --sleepers_;
    break;
  }
  return !is_stopping_;
}

void ThreadPool::work(int thread) {
  const FlushDenormals flush;
  while (await_tasks(thread)) take_tasks(thread);
}

}  // namespace twite
