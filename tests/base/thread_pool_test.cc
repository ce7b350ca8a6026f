#include "base/thread_pool.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <future>

#include "base/machine.h"

namespace twite {
namespace {

// Longer than workers spin, so that they are asleep afterwards.
void let_workers_sleep() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

// The counters are not atomic, so that a thread sanitizer checks the pool's ordering too.
bool runs_each_task_once(ThreadPool& pool, int count) {
  std::vector<int> runs(count);
  pool.run(count, [&](int task, int thread) { runs[task] += thread < pool.threads() ? 1 : 2; });
  return std::count(runs.begin(), runs.end(), 1) == count;
}

TEST(ThreadPool, IsCappedByTheCores) {
  EXPECT_EQ(ThreadPool(-1).threads(), 1);
  EXPECT_EQ(ThreadPool(1 << 20).threads(), available_cores());
}

TEST(ThreadPool, RunsEachTaskOnce) {
  for (const int threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    for (int job = 0; job < 3000; ++job) ASSERT_TRUE(runs_each_task_once(pool, job % 37)) << job;
  }
}

// Two tasks that wait for each other can end only on two threads.
TEST(ThreadPool, SleepingWorkersWakeUp) {
  ThreadPool pool(2);
  if (pool.threads() < 2) GTEST_SKIP() << "there is only one core";
  for (int job = 0; job < 10; ++job) {
    std::atomic<int> threads_seen = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    pool.run(2, [&](int /*task*/, int thread) {
      threads_seen |= 1 << thread;
      while (threads_seen != 3 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::yield();
      }
    });
    ASSERT_EQ(threads_seen, 3);
    let_workers_sleep();
  }
}

TEST(ThreadPool, ServesSeveralCallers) {
  ThreadPool pool(2);
  const auto call_often = [&] {
    bool all_right = true;
    for (int job = 0; job < 2000; ++job) all_right &= runs_each_task_once(pool, 1 + job % 23);
    return all_right;
  };
  auto second = std::async(std::launch::async, call_often);
  auto third = std::async(std::launch::async, call_often);
  EXPECT_TRUE(call_often());
  EXPECT_TRUE(second.get());
  EXPECT_TRUE(third.get());
}

TEST(ThreadPool, TaskMayStartAJob) {
  ThreadPool pool(2);
  std::atomic<int> successes = 0;
  pool.run(8, [&](int, int) { successes += runs_each_task_once(pool, 5) ? 1 : 0; });
  EXPECT_EQ(successes, 8);
}

TEST(ThreadPool, EndsWhetherWorkersStartSpinOrSleep) {
  for (int round = 0; round < 40; ++round) {
    ThreadPool pool(2);
    EXPECT_TRUE(runs_each_task_once(pool, round));
    if (round % 8 == 0) let_workers_sleep();
  }
}

TEST(ThreadPool, WorksAndEndsInAForkedChild) {
  auto pool = std::make_unique<ThreadPool>(2);
  ASSERT_TRUE(runs_each_task_once(*pool, 10));
  let_workers_sleep();
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);
    const bool worked = runs_each_task_once(*pool, 100);
    pool.reset();
    _exit(worked ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(runs_each_task_once(*pool, 10));
}

}  // namespace
}  // namespace twite
