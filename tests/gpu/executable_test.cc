// What the drivers of real GPUs do, and the software ones never, is played by a fake device.

#include "gpu/executable.h"

#include <gtest/gtest.h>

#include "gpu/plans.h"
#include "support/temporary_folder.h"

namespace twite::gpu {
namespace {

// It computes nothing, and has a letter in `calls` for each call that queues work or waits.
class FakeDevice final : public Device {
 public:
  explicit FakeDevice(const char* name = "fake", const char* driver = "1")
      : Device({GpuBackend::kOpenCl, name, driver, false, 1 << 30, 256, 1}) {}

  Result<std::unique_ptr<Program>> compile(const std::string&) override { return load(""); }
  std::string binary_of(const Program&) override { return binary; }
  Result<std::unique_ptr<Program>> load(std::string_view) override {
    return std::make_unique<Program>();
  }
  Result<std::unique_ptr<Launch>> bind(const Program&, const LaunchArguments& arguments) override {
    TWITE_REQUIRE(arguments.group_size <= largest_group, "too many registers");
    return std::make_unique<Launch>();
  }

  // Memory is taken only by a buffer's first use.
  void write(Buffer&, const void*, size_t bytes) override {
    free_bytes -= static_cast<int64_t>(bytes);
    calls += 'w';
  }
  void copy(Buffer&, Buffer&, size_t) override { calls += 'c'; }
  void run(const Launch&) override { calls += 'k'; }
  void read(void*, Buffer&, size_t) override { calls += 'r'; }
  Status finish() override {
    calls += '.';
    return free_bytes < 0 ? invalid("out of memory") : Status();
  }

  std::string binary = "code";
  int largest_group = 256;
  int64_t free_bytes = 1 << 30;
  std::string calls;

 private:
  Result<std::unique_ptr<Buffer>> create_buffer(size_t, bool) override {
    return std::make_unique<Buffer>();
  }
};

class OnAFakeDevice : public ::testing::Test {
 protected:
  // A product with 64 KB of weights, between kernels that convert its input and its output.
  Result<std::unique_ptr<Executable>> build(FakeDevice& device) {
    const Window one = {.input = 1, .output = 1};
    const Plan plan = plan_for(ir::Conv{filter(127, 1, 127, 127), one, one}, {1, 127}, {1, 127});
    statistics_ = {};
    return Executable::build(device, plan, {.cache_directory = folder_.path()}, statistics_);
  }

  // By a new process.
  int programs_compiled(FakeDevice&& device, const char* binary = "code") {
    device.binary = binary;
    EXPECT_STREQ(build(device).message(), "");
    return statistics_.programs_compiled;
  }

  testing::TemporaryFolder folder_;
  GpuStatistics statistics_;
  FakeDevice device_;
};

TEST_F(OnAFakeDevice, AnInvocationWaitsOnceAndReadsOnlyItsOutput) {
  const Result<std::unique_ptr<Executable>> executable = build(device_);
  struct Unwatched final : ir::Monitor {
    bool should_stop() override { return false; }
    bool is_profiling() const override { return false; }
    void begin(const ir::PassInfo& /*pass*/) override {}
    void end() override {}
  } monitor;
  std::byte memory{};
  Buffer buffer;
  const std::vector<ir::Binding> on_host(2, {.data = &memory});
  const std::vector<ir::Binding> on_device(2, {.device = &buffer});
  device_.calls.clear();
  ASSERT_TRUE((*executable)->run(on_host, monitor).ok());
  ASSERT_TRUE((*executable)->run(on_device, monitor).ok());
  EXPECT_EQ(device_.calls, "wkkkr.ckkkc.");
}

TEST_F(OnAFakeDevice, WeightsThatDoNotFitFailTheSetUpRatherThanAnInvocation) {
  device_.free_bytes = 60'000;
  EXPECT_STREQ(build(device_).message(), "out of memory");
}

TEST_F(OnAFakeDevice, ARefusedTilingGivesWayToAnother) {
  const Window one = {.input = 1, .output = 1};
  const Plan plan = plan_for(ir::Conv{filter(8, 1, 8, 8), one, one}, {1, 8}, {1, 8});
  device_.largest_group = 32;
  EXPECT_STREQ(Executable::build(device_, plan, {}, statistics_).message(), "");
  device_.largest_group = 16;
  EXPECT_STREQ(Executable::build(device_, plan, {}, statistics_).message(),
               "kernel 'pointwise': too many registers");
}

TEST_F(OnAFakeDevice, ACacheEntryIsSpecificToTheDeviceAndItsDriver) {
  EXPECT_EQ(programs_compiled(FakeDevice("a", "1")), 3);
  EXPECT_EQ(programs_compiled(FakeDevice("b", "1")), 3);
  EXPECT_EQ(programs_compiled(FakeDevice("a", "2")), 3);
  EXPECT_EQ(programs_compiled(FakeDevice("a", "1")), 0);
}

TEST_F(OnAFakeDevice, ACacheEntryGainsProgramsOnceTheDriverOffersThem) {
  EXPECT_EQ(programs_compiled(FakeDevice(), ""), 3);
  EXPECT_EQ(programs_compiled(FakeDevice()), 3);
  EXPECT_EQ(programs_compiled(FakeDevice()), 0);
}

TEST(Plans, FuseAsFarAsTheDriversBuffersAllow) {
  ir::Graph graph;
  const auto bytes = [&] {
    return graph.add_value({.type = ElementType::kInt8, .shape = {2, 4}, .quantization = {1, 0}});
  };
  const std::shared_ptr<ir::Filter> weights = filter(4, 1, 4, 0);
  weights->type = ElementType::kInt8;
  weights->quantization.assign(4, {1, 0});
  weights->integer_bias.assign(4, 0);
  const Window one = {.input = 1, .output = 1};
  ir::ValueId value = bytes();
  graph.add_node({ir::Conv{weights, one, one}, {bytes()}, {value}});
  for (int i = 0; i < 5; ++i) {
    const ir::ValueId sum = bytes();
    graph.add_node({ir::Binary{ir::Binary::Kind::kAdd}, {value, bytes()}, {sum}});
    value = sum;
  }
  for (const int allowed : {4, 5, 6, 7, 16}) {
    size_t most = 0;
    const Plan plan = *make_plan(graph, {.compact_weights = true}, allowed);
    for (const Kernel& kernel : plan.kernels) {
      most = std::max(most, kernel.bindings.size());
    }
    EXPECT_EQ(most, std::min(allowed, 7));
  }
}

}  // namespace
}  // namespace twite::gpu
