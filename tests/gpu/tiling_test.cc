// Which tiling runs depends on the device and on timing, so all of them must give one answer.

#include <gtest/gtest.h>

#include "gpu/drivers.h"
#include "gpu/launcher.h"
#include "gpu/plans.h"

namespace twite::gpu {
namespace {

// What the plan's first kernel writes. The buffer starts out as something else.
Floats run_first_kernel(const Plan& plan, const Tiling& tiling, Device& device) {
  const std::lock_guard lock(device);
  std::vector<std::unique_ptr<Buffer>> buffers;
  for (const PlannedBuffer& planned : plan.buffers) {
    const Floats filling = integers(planned.bytes / sizeof(float));
    const void* contents = planned.contents.data();
    buffers.push_back(*device.allocate(planned.bytes, nullptr));
    device.write(*buffers.back(), contents ? contents : filling.data(), planned.bytes);
    EXPECT_TRUE(device.finish().ok());
  }
  GpuStatistics statistics;
  const Kernel& kernel = plan.kernels.front();
  const Result<BoundKernel> bound = Launcher(device, buffers, {}, statistics).bind(kernel, tiling);
  if (!bound.ok()) throw std::runtime_error(bound.message());
  device.run(*bound->launch);
  const BufferId target = kernel.bindings.back().storage.buffer;
  Floats result(plan.buffers[target].bytes / sizeof(float));
  device.read(result.data(), *buffers[target], result.size() * sizeof(float));
  EXPECT_STREQ(device.finish().message(), "");
  return result;
}

// Each tile is tried in its usual group, and the last also in another.
void expect_tilings_agree(size_t tiles, const ir::Primitive& op, const Shape& from, const Shape& to,
                          ElementType type = ElementType::kFloat32) {
  const Plan plan = plan_for(op, from, to, type);
  Floats first;
  for (const GpuBackend backend : {GpuBackend::kOpenCl, GpuBackend::kOpenGl}) {
    TWITE_NEED_DRIVER(backend);
    const Result<Device*> device = Device::shared(backend);
    ASSERT_TRUE(device.ok()) << device.message();
    const std::vector<Tiling> tilings = tilings_of(plan.kernels.front(), (*device)->info());
    size_t tried = 0;
    for (const Tiling& tiling : tilings) {
      if (tiling.group_size != tilings.front().group_size && &tiling != &tilings.back()) continue;
      const Floats result = run_first_kernel(plan, tiling, **device);
      if (first.empty()) first = result;
      for (size_t i = 0; i < first.size(); ++i) {
        ASSERT_NEAR(result[i], first[i], 1e-5)
            << name_of(backend) << ", tile " << tiling.tile.pixels << "x" << tiling.tile.slices
            << ", team " << tiling.tile.team << ", group " << tiling.group_size << ", at " << i;
      }
      ++tried;
    }
    EXPECT_EQ(tried, tiles + 1);
  }
}

constexpr Window kRows = {.input = 3, .output = 3, .taps = 3, .padding = 1};
constexpr Window kColumns = {.input = 9, .output = 5, .taps = 3, .stride = 2, .padding = 1};

TEST(Tilings, OfAConvolutionAgree) {
  expect_tilings_agree(8, ir::Conv{filter(10, 3, 516, 10), kRows, kColumns}, {1, 3, 9, 516},
                       {1, 3, 5, 10});
}

// Few pixels and long sums, as at the end of an image model, must not cost the register tile.
TEST(Tilings, OfALateLayerFillAWideDeviceAndStillShareWeights) {
  const DeviceInfo wide{.max_group_size = 1024, .parallelism = 32768};
  for (const Grid& grid : {Grid{49, 128}, Grid{196, 64}, Grid{784, 32}, Grid{3136, 16}}) {
    const Kernel kernel{.grid = grid, .family = Family::kProduct, .depth = grid.slices};
    const Tile tile = tilings_of(kernel, wide).front().tile;
    const Grid count = in_tiles(grid, tile);
    EXPECT_GE(count.pixels * count.slices * tile.team, wide.parallelism) << grid.pixels;
    EXPECT_GE(tile.pixels, 4) << grid.pixels;
  }
}

TEST(Tilings, OfADepthwiseConvolutionAgree) {
  expect_tilings_agree(3, ir::Depthwise{filter(1, 3, 12, 12), kRows, kColumns}, {1, 3, 9, 12},
                       {1, 3, 5, 12});
}

TEST(Tilings, OfAPoolAgree) {
  const Window window = {.input = 13, .output = 3, .taps = 12, .padding = 1};
  expect_tilings_agree(3, ir::Pool{ir::Pool::Kind::kAverage, window, window}, {1, 13, 13, 8},
                       {1, 3, 3, 8});
}

TEST(Tilings, OfASoftmaxAgree) {
  expect_tilings_agree(3, ir::AlongChannels{ir::AlongChannels::Kind::kSoftmax, 1}, {11, 516},
                       {11, 516});
}

TEST(Tilings, OfAnArgMaxAgreeOnTheFirstOfEquals) {
  expect_tilings_agree(3, ir::AlongChannels{ir::AlongChannels::Kind::kArgMax}, {11, 516}, {11, 1},
                       ElementType::kInt32);
}

}  // namespace
}  // namespace twite::gpu
