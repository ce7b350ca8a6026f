// The kinds of failures, and the guard that gives exceptions theirs.

#include <gmock/gmock.h>
#include <pthread.h>

#include <stdexcept>
#include <system_error>
#include <thread>

#include "base/deadline.h"
#include "base/guard.h"
#include "base/memory_budget.h"
#include "base/platform/file.h"
#include "base/platform/shared_library.h"
#include "base/platform/snapshot.h"
#include "support/temporary_folder.h"

namespace twite {
namespace {

MATCHER_P2(FailsAs, kind, words, "") {
  *result_listener << "whose message is '" << arg.message() << "'";
  return !arg.ok() && arg.kind() == kind &&
         std::string(arg.message()).find(words) != std::string::npos;
}

template <class Exception>
Status status_of_throwing(const Exception& exception) {
  return guarded([&] { throw exception; });
}

TEST(Status, SuccessIsOfNoKind) {
  EXPECT_FALSE(Status().is(ErrorKind::kInvalid));
  EXPECT_TRUE(invalid("no").is(ErrorKind::kInvalid));
  EXPECT_FALSE(invalid("no").is(ErrorKind::kUnsupported));
}

TEST(Status, WrappingKeepsTheKindAndTheText) {
  const Result<int> cause = unsupported("the name {}", "{} %s");
  EXPECT_THAT(wrap(wrap(cause, "tensor {}: {}", 3), "subgraph {}: {}", 1),
              FailsAs(ErrorKind::kUnsupported, "subgraph 1: tensor 3: the name {} %s"));
}

TEST(Status, TheSystemsFailuresAreItsOwn) {
  const testing::TemporaryFolder folder;
  const std::string absent = folder.path() + "/absent";
  EXPECT_THAT(open_file(absent), FailsAs(ErrorKind::kSystem, "No such file"));
  EXPECT_THAT(map_file(absent), FailsAs(ErrorKind::kSystem, "absent': No such file"));
  EXPECT_THAT(map_file(folder.path()), FailsAs(ErrorKind::kInvalid, "no regular file"));
  EXPECT_THAT(SharedLibrary::load(absent.c_str(), SharedLibrary::Binding::kAtLoad),
              FailsAs(ErrorKind::kSystem, absent));
}

TEST(Status, APassedDeadlineCancels) {
  const DeadlineScope scope(1e-9);
  while (!is_past_deadline()) std::this_thread::yield();
  EXPECT_THAT(check_deadline(), FailsAs(ErrorKind::kCancelled, "limit 'seconds'"));
}

TEST(Guard, PassesOnWhatIsReturned) {
  EXPECT_TRUE(guarded([] {}).ok());
  EXPECT_EQ(guarded([] { return 7; }).value_or(0), 7);
  EXPECT_THAT(guarded([] { return cancelled("late"); }), FailsAs(ErrorKind::kCancelled, "late"));
  EXPECT_THAT(guarded([]() -> Result<int> { return invalid("odd"); }),
              FailsAs(ErrorKind::kInvalid, "odd"));
  EXPECT_EQ(guarded([]() -> int { throw std::bad_alloc(); }).value_or(-1), -1);
}

TEST(Guard, NamesTheKindAndTheCauseOfAnException) {
  EXPECT_THAT(status_of_throwing(std::bad_alloc()),
              FailsAs(ErrorKind::kExhausted, "Out of memory."));
  EXPECT_THAT(status_of_throwing(PastMemoryLimit(8, 1, 4)),
              FailsAs(ErrorKind::kExhausted, "the limit 'memory' is 4"));
  EXPECT_THAT(status_of_throwing(std::length_error("too long")),
              FailsAs(ErrorKind::kExhausted, "too long"));
  EXPECT_THAT(status_of_throwing(std::system_error(EAGAIN, std::generic_category(), "no thread")),
              FailsAs(ErrorKind::kSystem, "no thread"));
  EXPECT_THAT(status_of_throwing(std::out_of_range("index {}")),
              FailsAs(ErrorKind::kInternal, "index {}"));
  EXPECT_THAT(status_of_throwing(std::runtime_error("")),
              FailsAs(ErrorKind::kInternal, "without a message"));
  EXPECT_THAT(status_of_throwing(42), FailsAs(ErrorKind::kInternal, "no std::exception"));
}

TEST(Guard, LetsAThreadEnd) {
  bool has_begun = false;
  bool has_returned = false;
  std::thread([&] {
    (void)guarded([&] {
      has_begun = true;
      pthread_exit(nullptr);
    });
    has_returned = true;
  }).join();
  EXPECT_TRUE(has_begun);
  EXPECT_FALSE(has_returned);
}

}  // namespace
}  // namespace twite
