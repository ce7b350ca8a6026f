#include "api/session/pool.h"

#include "base/platform/fork.h"

namespace twite::session {

Pool::Turn::Turn(Pool& pool, Deadline deadline) : pool_(pool) {
  std::unique_lock lock(process_mutex());
  pool.forget_lost_threads();
  if (pool.free_turns_ > 0) {
    --pool.free_turns_;
    has_come_ = true;
  } else {
    const auto place = pool.waiting_.insert(pool.waiting_.end(), this);
    const auto is_called = [this] { return has_come_; };
    if (!deadline) {
      called_.wait(lock, is_called);
    } else if (!called_.wait_until(lock, *deadline, is_called)) {
      pool.waiting_.erase(place);
      return;
    }
  }
  generation_ = pool.generation_;
  if (pool.idle_.empty()) return;
  worker = std::move(pool.idle_.back());
  pool.idle_.pop_back();
}

// The turn goes straight to the longest waiter, so a thread that comes back at once starves nobody.
Pool::Turn::~Turn() {
  if (!has_come_) return;
  const std::lock_guard lock(process_mutex());
  if (worker && generation_ == pool_.generation_) pool_.idle_.push_back(std::move(worker));
  if (pool_.waiting_.empty()) {
    ++pool_.free_turns_;
    return;
  }
  Turn* next = pool_.waiting_.front();
  pool_.waiting_.pop_front();
  next->has_come_ = true;
  next->called_.notify_one();
}

// In a forked child, the threads that held turns or waited for one are gone.
void Pool::forget_lost_threads() {
  if (forks_ == fork_count()) return;
  forks_ = fork_count();
  free_turns_ = capacity_;
  waiting_.clear();
}

void Pool::replace_all(std::unique_ptr<Worker> worker) {
  std::vector<std::unique_ptr<Worker>> workers;
  workers.reserve(capacity_);  // So that ending a turn cannot fail.
  workers.push_back(std::move(worker));
  const std::lock_guard lock(process_mutex());
  idle_.swap(workers);
  ++generation_;
}

}  // namespace twite::session
