// What happens around an invocation: resizing, foreign memory, further interpreters and the heap.

#include <future>

#include "cpu/harness/agreement.h"
#include "cpu/harness/choices.h"
#include "cpu/harness/heap.h"
#include "cpu/harness/layers_at_random.h"
#include "model/tensor_type.h"
#include "tensorflow/lite/interpreter.h"

namespace twite::testing {
namespace {

// The seed, and whether nodes run by themselves.
class Lifecycle : public ::testing::TestWithParam<std::tuple<int, bool>> {
 protected:
  Lifecycle() : network(std::get<0>(GetParam())) {
    const TfLiteType type = network.random.type();
    x = network.input(type, {1, 13, 27, random_channels(network.random, 24)});
  }

  const std::string& stack() {
    grow_stack(network, x, 5);
    return model = network.model();
  }
  const std::string& tangle() {
    grow_tangle(network, x, 14);
    return model = network.model();
  }

  static Engine engine(int threads = 2) {
    const bool is_by_node = std::get<1>(GetParam());
    return {is_by_node ? Engine::Kind::kNodeByNode : Engine::Kind::kDelegate, nullptr, threads};
  }

  void expect_right(Runner& runner, const std::vector<Array>& inputs) const {
    const auto expected = Runner(model, {Engine::Kind::kPlain}).run(inputs);
    EXPECT_TRUE(agree(runner.run(inputs), expected, kWinograd)) << network.description();
  }

  std::vector<Array> image(int batch, int height, int width) {
    const Ints shape = {batch, height, width, x.channels()};
    return {{x.type, shape, network.random.elements(x.type, size_of(shape))}};
  }

  Network network;
  Tensor x;
  std::string model;
};

TEST_P(Lifecycle, InputsAreResized) {
  Runner runner(stack(), engine());
  expect_right(runner, network.inputs());
  expect_right(runner, image(3, 20, 45));
  expect_right(runner, image(1, 1, 1));
  expect_right(runner, image(0, 4, 4));
  expect_right(runner, network.inputs());
}

// Gives the inputs and outputs memory of exactly their size, between which any access faults.
class GuardedTensors {
 public:
  explicit GuardedTensors(tflite::Interpreter& interpreter) {
    for (const int tensor : interpreter.inputs()) guard(interpreter, tensor);
    for (const int tensor : interpreter.outputs()) guard(interpreter, tensor);
  }

 private:
  void guard(tflite::Interpreter& interpreter, int tensor) {
    const size_t bytes = interpreter.tensor(tensor)->bytes;
    blocks_.emplace_back(allocate_guarded(bytes), free_guarded);
    EXPECT_EQ(interpreter.SetCustomAllocationForTensor(tensor, {blocks_.back().get(), bytes},
                                                       kTfLiteCustomAllocationFlagsSkipAlignCheck),
              kTfLiteOk);
  }

  std::vector<std::unique_ptr<void, void (*)(void*)>> blocks_;
};

TEST_P(Lifecycle, CustomAllocationsAreNotOverrun) {
  Runner runner(tangle(), engine());
  const GuardedTensors first(runner.interpreter());
  expect_right(runner, network.inputs());
  const GuardedTensors second(runner.interpreter());
  expect_right(runner, image(1, 13, 27));
}

TEST_P(Lifecycle, InterpretersOfOneModelRunOnTwoThreads) {
  const std::vector<Array> other_inputs = image(1, 13, 27);
  auto first = std::make_unique<Runner>(tangle(), engine());
  const auto run_often = [](Runner& runner, const std::vector<Array>& inputs) {
    const std::vector<Array> outputs = runner.run(inputs);
    for (int i = 0; i < 10; ++i) EXPECT_TRUE(runner.run(inputs) == outputs);
  };
  expect_right(*first, network.inputs());
  Runner second(model, engine());
  auto elsewhere = std::async(std::launch::async, [&] { run_often(second, other_inputs); });
  run_often(*first, network.inputs());
  elsewhere.get();
  // The weights that it packed outlive it.
  first.reset();
  expect_right(second, other_inputs);
}

TEST_P(Lifecycle, InvokeAllocatesNothing) {
  if (!allocation_count()) GTEST_SKIP() << "this build cannot count allocations";
  const int64_t at_start = *allocation_count();
  Runner runner(tangle(), engine());
  // The first invocation starts the workers, and compiles the nodes that run by themselves.
  runner.run(network.inputs());
  runner.interpreter().SetProfiler(nullptr);
  const int64_t before = *allocation_count();
  const TfLiteStatus status = runner.interpreter().Invoke();
  EXPECT_EQ(*allocation_count(), before) << network.description();
  EXPECT_EQ(status, kTfLiteOk);
  EXPECT_GT(before, at_start);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Lifecycle,
                         ::testing::Combine(::testing::Range(0, 12), ::testing::Bool()));

// Workers must treat subnormal floats as the calling thread does.
TEST(Threads, FlushSubnormalsAlike) {
  check_networks(1, kExact, [](Network& n) {
    const Tensor x = n.input(kTfLiteFloat32, {1000, 500});
    const Tensor tiny = n.binary(kTfLiteBuiltinMul, x, n.scalar(0x1p-126F));
    n.binary(kTfLiteBuiltinMul, tiny, n.scalar(0x1p126F));
  });
}

}  // namespace
}  // namespace twite::testing
