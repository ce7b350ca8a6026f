// Which weights are packed, in what form, and who shares them.

#include <algorithm>
#include <atomic>
#include <future>
#include <set>

#include "base/platform/machine.h"
#include "cpu/instruction_set.h"
#include "cpu/weights/loaded.h"
#include "support/process.h"

namespace twite::testing {
namespace {

using ::testing::Each;
using ::testing::IsEmpty;

class Weighted : public ::testing::Test {
 protected:
  // Three layers, of which the second suits Winograd's method.
  void build(TfLiteType type, int side, int channels = 40) {
    const Tensor x = network.input(type, {1, side, side, 8});
    const Tensor wide = network.convolution(x, channels);
    network.convolution(network.convolution(wide, channels, Window::square(3)), 72);
    model = network.model();
  }

  std::vector<Array> images(int batch, int side) {
    const TfLiteType type = network.inputs()[0].type;
    const Ints shape = {batch, side, side, 8};
    return {{type, shape, network.random.elements(type, size_of(shape))}};
  }

  Network network{1};
  std::string model;
  std::shared_ptr<WeightWatcher> watcher = std::make_shared<WeightWatcher>();
};

TEST_F(Weighted, CopiesOfAModelShareUntilTheLastIsGone) {
  build(kTfLiteInt8, 6);
  const std::string copy = model;
  const auto other = std::make_shared<WeightWatcher>();
  auto first = std::make_unique<Loaded>(
      model, lower::CpuDelegate::Options{.weight_observer = watcher->observer()});
  auto second = std::make_unique<Loaded>(
      copy, lower::CpuDelegate::Options{.weight_observer = other->observer()});
  first->run(network.inputs());
  second->run(network.inputs());
  ASSERT_EQ(watcher->seen.size(), 3);
  EXPECT_EQ(other->addresses(), watcher->addresses());
  first.reset();
  EXPECT_TRUE(runs_right(*second, model, network.inputs()));
  second.reset();
  for (const auto& weights : watcher->seen) EXPECT_TRUE(weights.bytes.expired());
}

TEST_F(Weighted, OtherWeightsAtTheSameAddressAreNotShared) {
  build(kTfLiteFloat32, 6);
  Loaded discarded(model, {});
  discarded.run(network.inputs());
  const size_t in_the_largest_filter = model.size() / 2 / 4 * 4 + 3;
  model[in_the_largest_filter] ^= '\x80';
  Loaded changed(model, {});
  EXPECT_TRUE(runs_right(changed, model, network.inputs()));
  EXPECT_NE(changed.run(network.inputs()), discarded.run(network.inputs()));
}

// The filters of a model lie in one allocation, large enough here to be a mapping of its own.
TEST_F(Weighted, OneSharedLayerDoesNotKeepTheOthers) {
  const auto layers = [](int count) {
    Network alike(1);
    Tensor x = alike.input(kTfLiteFloat32, {1, 512});
    for (int i = 0; i < count; ++i) x = alike.fully_connected(x, 512, 512);
    return std::pair(alike.model(), alike.inputs());
  };
  const auto [deep, inputs] = layers(3);
  const std::string shallow = layers(1).first;
  auto large = std::make_unique<Loaded>(
      deep, lower::CpuDelegate::Options{.weight_observer = watcher->observer()});
  large->run(inputs);
  Loaded small(shallow, {});
  small.run(inputs);
  const WeightWatcher::Seen& unshared = watcher->seen.at(2);
  const int64_t before = resident_bytes(unshared.address, unshared.form.bytes());
  large.reset();
  ASSERT_FALSE(watcher->seen[0].bytes.expired());
  EXPECT_TRUE(runs_right(small, shallow, inputs));
  if (before < 0) GTEST_SKIP() << "resident pages cannot be counted here";
  EXPECT_GE(before, unshared.form.bytes());
  EXPECT_EQ(resident_bytes(unshared.address, unshared.form.bytes()), 0);
}

class Resized : public Weighted, public ::testing::WithParamInterface<TfLiteType> {};

TEST_P(Resized, AsksForNoWeights) {
  build(GetParam(), 16);
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    Loaded loaded(model, {.kernels = &kernels, .weight_observer = watcher->observer()});
    loaded.run(network.inputs());
    watcher->seen.clear();
    for (const auto& [batch, side] : {std::pair(1, 1), {2, 16}, {0, 4}, {1, 3}, {1, 24}, {1, 16}}) {
      EXPECT_TRUE(runs_right(loaded, model, images(batch, side))) << kernels.name;
      EXPECT_THAT(watcher->addresses(), IsEmpty()) << kernels.name << " " << batch << " " << side;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Types, Resized,
                         ::testing::Values(kTfLiteFloat32, kTfLiteInt8, kTfLiteUInt8));

TEST_F(Weighted, APlaceholderShapeIsOutgrownOnce) {
  build(kTfLiteFloat32, 1, 96);
  Loaded loaded(model, {.weight_observer = watcher->observer()});
  loaded.run(network.inputs());
  ASSERT_EQ(watcher->seen.at(1).form.winograd_outputs, 0);
  EXPECT_TRUE(runs_right(loaded, model, images(1, 16)));
  ASSERT_EQ(watcher->seen.size(), 6);
  EXPECT_GT(watcher->seen[4].form.winograd_outputs, 0);
  for (const int side : {1, 16, 2}) loaded.run(images(1, side));
  EXPECT_EQ(watcher->seen.size(), 6);
}

TEST_F(Weighted, WeightsThatLoweringRearrangesAreFoundAgain) {
  const Tensor x = network.input(kTfLiteFloat32, {1, 5, 8});
  network.batch_matmul(x, network.constant(kTfLiteFloat32, {8, 24}), false, false);
  model = network.model();
  Loaded loaded(model, {.weight_observer = watcher->observer()});
  loaded.run(network.inputs());
  const std::vector<Array> one_row = {
      {kTfLiteFloat32, {1, 1, 8}, network.random.elements(kTfLiteFloat32, 8)}};
  EXPECT_TRUE(runs_right(loaded, model, one_row));
  EXPECT_THAT(watcher->addresses(), Each(watcher->seen.at(0).address));
}

// Each layer alone would take Winograd's larger form, and all together 36 MiB more than directly.
TEST_F(Weighted, WinogradStaysWithinItsBudget) {
  constexpr int kLayers = 12;
  constexpr int kChannels = 172;
  Tensor x = network.input(kTfLiteFloat32, {1, 64, 64, kChannels});
  for (int i = 0; i < kLayers; ++i) x = network.convolution(x, kChannels, Window::square(3));
  model = network.model();
  Loaded loaded(model, {.weight_observer = watcher->observer()});
  ASSERT_EQ(loaded.interpreter().AllocateTensors(), kTfLiteOk);
  int64_t added = 0;
  std::set<int> methods;
  for (const auto& weights : watcher->seen) {
    const cpu::PanelLayout& layout = weights.form.layout;
    added += layout.bytes() - layout.bytes() / layout.segments * 9;
    methods.insert(weights.form.winograd_outputs);
  }
  EXPECT_THAT(methods, ::testing::ElementsAre(2, 4));
  EXPECT_LE(added, 24 << 20);
  EXPECT_GT(added, 20 << 20);
}

// One filter that the threads share out, and many of which each takes some.
std::string many_megabytes(Network& network) {
  Tensor x = network.input(kTfLiteFloat32, {1, 4, 4, 400});
  x = network.convolution(network.convolution(x, 900), 48);
  for (int i = 0; i < 6; ++i) x = network.convolution(x, 48, Window::square(3));
  return network.model();
}

TEST(Threads, PackWhatOneThreadDoes) {
  Network network(2);
  const std::string model = many_megabytes(network);
  const auto packed_by = [&](int threads) {
    const auto watcher = std::make_shared<WeightWatcher>();
    Loaded loaded(model, {.threads = threads, .weight_observer = watcher->observer()});
    EXPECT_TRUE(runs_right(loaded, model, network.inputs()));
    std::ranges::sort(watcher->seen, std::less(), &WeightWatcher::Seen::key);
    std::string bytes;
    for (const auto& weights : watcher->seen)
      bytes.append(reinterpret_cast<const char*>(weights.address), weights.form.bytes());
    return bytes;
  };
  const std::string alone = packed_by(1);
  EXPECT_GT(alone.size(), 1 << 20);
  EXPECT_TRUE(packed_by(2) == alone);
}

TEST(Threads, LoadOneModelAtOnce) {
  Network network(3);
  const std::string model = many_megabytes(network);
  const auto load = [&](const std::shared_ptr<WeightWatcher>& watcher) {
    auto loaded = std::make_unique<Loaded>(
        model, lower::CpuDelegate::Options{.threads = 2, .weight_observer = watcher->observer()});
    loaded->run(network.inputs());
    return loaded;
  };
  const std::array watchers = {std::make_shared<WeightWatcher>(),
                               std::make_shared<WeightWatcher>()};
  auto elsewhere = std::async(std::launch::async, load, watchers[0]);
  const std::unique_ptr<Loaded> second = load(watchers[1]);
  const std::unique_ptr<Loaded> first = elsewhere.get();
  EXPECT_THAT(watchers[0]->addresses(),
              ::testing::UnorderedElementsAreArray(watchers[1]->addresses()));
  EXPECT_TRUE(runs_right(*first, model, network.inputs()));
}

TEST(Threads, RunningOutOfMemoryWhilePackingIsAnError) {
  std::atomic<int> calls_left;
  // It is called on the thread that has packed.
  const auto fail = [&](const cpu::WeightRequest&) {
    if (--calls_left == 0) throw std::bad_alloc();
  };
  Network network(5);
  const std::string model = many_megabytes(network);
  Loaded loaded(model, {.threads = 2, .weight_observer = fail});
  for (int call = 1; call <= 8; ++call) {
    calls_left = call;
    ::testing::internal::CaptureStderr();
    EXPECT_EQ(loaded.interpreter().AllocateTensors(), kTfLiteError);
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("of memory"));
  }
  calls_left = -1;
  EXPECT_TRUE(runs_right(loaded, model, network.inputs()));
}

TEST(Threads, StartOnlyForAModelThatIsWorthIt) {
  if (available_cores() < 2) GTEST_SKIP() << "there is only one core";
  const auto started_by = [](int side) {
    Network network(6);
    network.convolution(network.input(kTfLiteFloat32, {1, side, side, 64}), 64);
    const std::string model = network.model();
    const std::set<std::string> before = thread_ids();
    Loaded loaded(model, {.threads = 2});
    loaded.run(network.inputs());
    const std::set<std::string> after = thread_ids();
    return !std::includes(before.begin(), before.end(), after.begin(), after.end());
  };
  EXPECT_FALSE(started_by(11));
  EXPECT_TRUE(started_by(64));
}

TEST(Threads, AForkedChildInvokesResizesAndEnds) {
  Network network(4);
  Tensor x = network.input(kTfLiteInt8, {1, 40, 40, 32});
  for (int i = 0; i < 4; ++i) x = network.convolution(x, 32, Window::square(3));
  const std::string model = network.model();
  const Ints shape = {2, 20, 20, 32};
  const std::vector<Array> other = {
      {kTfLiteInt8, shape, network.random.elements(kTfLiteInt8, size_of(shape))}};
  Runner plain(model, {Engine::Kind::kPlain});
  const std::array expected = {plain.run(network.inputs()), plain.run(other)};

  auto loaded = std::make_unique<Loaded>(model, lower::CpuDelegate::Options{.threads = 2});
  ASSERT_TRUE(loaded->run(network.inputs()) == expected[0]);
  EXPECT_TRUE(holds_in_child([&] {
    const bool is_right =
        loaded->run(network.inputs()) == expected[0] && loaded->run(other) == expected[1];
    loaded.reset();
    return is_right;
  }));
  EXPECT_TRUE(loaded->run(other) == expected[1]);
}

}  // namespace
}  // namespace twite::testing
