#include "base/platform/fork.h"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/process.h"

// What the compiler calls around the initialization of each static in the library.
extern "C" int twite_guard_acquire(std::atomic<uint32_t>* guard);
extern "C" void twite_guard_release(std::atomic<uint32_t>* guard);
extern "C" void twite_guard_abort(std::atomic<uint32_t>* guard);

namespace twite {
namespace {

TEST(Fork, AChildTakesOverAStaticThatWasBeingInitialized) {
  std::atomic<uint32_t> guard = 0;
  ASSERT_EQ(twite_guard_acquire(&guard), 1);
  EXPECT_EQ(guard & 0xFF, 0);
  EXPECT_TRUE(testing::holds_in_child([&] { return twite_guard_acquire(&guard) == 1; }));
  twite_guard_release(&guard);
  EXPECT_TRUE(testing::holds_in_child([&] { return twite_guard_acquire(&guard) == 0; }));
}

TEST(Fork, ThreadsStillInitializeAStaticOnceAndRetryAfterAFailure) {
  std::atomic<uint32_t> guard = 0;
  std::atomic<int> initializations = 0;
  const auto use = [&] {
    if (twite_guard_acquire(&guard) == 0) return;
    ++initializations;
    twite_guard_release(&guard);
  };
  ASSERT_EQ(twite_guard_acquire(&guard), 1);
  {
    const std::jthread first(use);
    const std::jthread second(use);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_EQ(initializations, 0);
    twite_guard_abort(&guard);
  }
  EXPECT_EQ(initializations, 1);
}

TEST(Fork, WaitsForTheWorkUnderAForkSafeMutex) {
  ForkSafeMutex outer;
  ForkSafeMutex inner;
  std::atomic<bool> has_begun = false;
  bool has_ended = false;
  const std::jthread worker([&] {
    const std::lock_guard first(outer);
    has_begun = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const std::lock_guard second(inner);
    const std::lock_guard third(process_mutex());
    has_ended = true;
  });
  while (!has_begun) std::this_thread::yield();
  EXPECT_TRUE(testing::holds_in_child([&] {
    const std::lock_guard lock(outer);
    return has_ended;
  }));
}

}  // namespace
}  // namespace twite
