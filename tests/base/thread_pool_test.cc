#include "base/thread_pool.h"

#include <gmock/gmock.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <future>

#include "base/platform/machine.h"
#include "support/process.h"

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

TEST(ThreadPool, IsCappedByTheAffinity) {
  std::async(std::launch::async, [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(ThreadPool(4).threads(), 1);
  }).get();
}

// Two tasks that wait for each other can end only on two threads. Each then calls `after(thread)`.
bool uses_two_threads(
    ThreadPool& pool, const std::function<void(int)>& after = [](int) {}) {
  std::atomic<int> threads_seen = 0;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  pool.run(2, [&](int /*task*/, int thread) {
    threads_seen |= 1 << thread;
    while (threads_seen != 3 && std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
    after(thread);
  });
  return threads_seen == 3;
}

// Whether the thread soon waits in the kernel, which one that spins or yields never does.
bool falls_asleep(pid_t thread) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (std::chrono::steady_clock::now() < deadline) {
    std::string facts;
    std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), facts);
    if (facts.find(") S ") != std::string::npos) return true;
    let_workers_sleep();
  }
  return false;
}

class TwoThreads : public ::testing::Test {
 protected:
  void SetUp() override {
    if (pool.threads() < 2) GTEST_SKIP() << "there is only one core";
  }

  ThreadPool pool{2};
};

TEST_F(TwoThreads, IdleWorkersSleepAndWakeUp) {
  std::array<pid_t, 2> ids{};
  for (int job = 0; job < 10; ++job) {
    ASSERT_TRUE(uses_two_threads(pool, [&](int thread) { ids[thread] = gettid(); }));
    ASSERT_TRUE(falls_asleep(ids[1]));
  }
}

TEST_F(TwoThreads, TheCallerSleepsWhileAWorkerIsSlow) {
  const pid_t caller = gettid();
  bool has_slept = false;
  ASSERT_TRUE(uses_two_threads(pool, [&](int thread) {
    if (thread == 1) has_slept = falls_asleep(caller);
  }));
  EXPECT_TRUE(has_slept);
}

TEST_F(TwoThreads, AForkedChildGetsWorkersOfItsOwn) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer lets no forked child start threads";
#endif
  ASSERT_TRUE(uses_two_threads(pool));
  EXPECT_TRUE(testing::holds_in_child([&] { return uses_two_threads(pool); }));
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
  EXPECT_TRUE(testing::holds_in_child([&] {
    const bool worked = runs_each_task_once(*pool, 100);
    pool.reset();
    return worked;
  }));
  EXPECT_TRUE(testing::holds_in_child([&] { return pool.reset(), true; }));
  EXPECT_TRUE(runs_each_task_once(*pool, 10));
}

}  // namespace
}  // namespace twite
