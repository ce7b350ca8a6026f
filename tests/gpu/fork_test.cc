// A forked child uses the GPU or is told why not. `holds_in_child` fails if it hangs.

#include <atomic>
#include <thread>

#include "gpu/running.h"
#include "support/process.h"

namespace twite::testing {
namespace {

class GpuAndFork : public OnEachBackend {};
TWITE_ON_EACH_BACKEND(GpuAndFork);

bool blames_fork(Running& running) {
  return running.built.reporter.take().find("do not survive a fork") != std::string::npos;
}

TEST_P(GpuAndFork, AChildOfABusyParentGetsErrorsAndCanCleanUp) {
  auto idle = std::make_unique<Running>(dense_layer(), options_);
  const Floats expected = idle->run();
  TfLiteDelegate* gpu = idle->gpu.get();
  const int input = (*idle)->inputs()[0];
  ASSERT_EQ((*idle)->SetBufferHandle(input, create_gpu_buffer(gpu, kWidth * 4), gpu), kTfLiteOk);
  (*idle)->tensor(input)->data_is_stale = true;
  std::atomic<bool> is_done = false;
  std::thread busy([&] {
    while (!is_done) Running(dense_layer(), idle->gpu).run();
  });
  for (int trial = 0; trial < 10; ++trial) {
    EXPECT_TRUE(holds_in_child([&] {
      Running fresh(dense_layer(), idle->gpu);
      const bool is_refused = fresh.status == kTfLiteDelegateError && blames_fork(fresh) &&
                              (*idle)->Invoke() != kTfLiteOk && blames_fork(*idle) &&
                              (*idle)->EnsureTensorDataIsReadable(input) != kTfLiteOk &&
                              blames_fork(*idle) && idle->statistics().kernels > 0;
      idle.reset();
      return is_refused && ::testing::Value(fresh.run(), near(expected));  // On the CPU.
    }));
  }
  is_done = true;
  busy.join();
  EXPECT_EQ(Running(dense_layer(), options_).run(), expected);
}

TEST_P(GpuAndFork, AChildThatIsFirstToTheDriverUsesIt) {
  const auto fork_first = [&] {
    const std::shared_ptr<TfLiteDelegate> gpu = create_gpu(options_);
    EXPECT_TRUE(holds_in_child([&] {
      Running running(dense_layer(), gpu);
      return running.plan() == "G" &&
             ::testing::Value(running.run(), near(Running(dense_layer()).run()));
    }));
  };
  TWITE_EXPECT_IN_NEW_PROCESS(fork_first);
}

}  // namespace
}  // namespace twite::testing
