// Random graphs on data for which a tolerance is not enough: masks, whole numbers, NaN and
// infinity.

#include "cpu/harness/agreement.h"
#include "cpu/harness/choices.h"

namespace twite::testing {
namespace {

// Large enough for Winograd's method to be the fastest.
Tensor wide_image(Network& n, Values values) {
  Random& r = n.random;
  const int height = r.pick({2, r.between(9, 14), r.between(9, 14)});
  return n.input(kTfLiteFloat32, {r.between(1, 2), height, r.between(24, 30), r.between(31, 42)},
                 values);
}

// Layers that round nothing if their weights and inputs are whole, and that invent no NaN.
Tensor simple_layer(Network& n, const Tensor& x, const Weights& weights) {
  Random& r = n.random;
  switch (r.between(0, 5)) {
    case 0:
      return n.depthwise(x, Window::square(3), {}, weights);
    case 1:
      return n.pool(kTfLiteBuiltinMaxPool2d, x, Window::square(r.between(2, 3)));
    case 2: {
      const auto code = r.pick({kTfLiteBuiltinMinimum, kTfLiteBuiltinMaximum, kTfLiteBuiltinAdd});
      const Tensor other = n.shuffle(x, 2);
      return r.one_in(2) ? n.binary(code, x, other) : n.binary(code, other, x);
    }
    case 3:
      n.reduce(r.pick({kTfLiteBuiltinReduceMax, kTfLiteBuiltinReduceMin}), x, {r.between(1, 3)});
      return x;
    default:
      return n.unary(r.pick({kTfLiteBuiltinRelu, kTfLiteBuiltinAbs}), x);
  }
}

Tensor grow_convolutions(Network& n, Tensor x, const Weights& weights) {
  Random& r = n.random;
  for (int count = r.between(1, 2); count > 0; --count) {
    const Window window = {{3}, {3}, x.shape[1] < 5 || r.one_in(2)};
    x = n.convolution(x, r.between(31, 42), window, {}, weights);
    if (r.one_in(2)) x = simple_layer(n, x, weights);
  }
  return x;
}

void threshold(Network& n, const Tensor& x) {
  Random& r = n.random;
  const auto comparison =
      r.pick({kTfLiteBuiltinGreater, kTfLiteBuiltinEqual, kTfLiteBuiltinLessEqual});
  r.one_in(2) ? n.compare(comparison, x, n.scalar(0)) : n.unary(kTfLiteBuiltinSign, x);
}

TEST(Graphs, WholeNumbersStayWhole) {
  check_networks(12, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = wide_image(n, r.pick({Values::kMask, Values::kWhole}));
    const Tensor counts = grow_convolutions(n, x, {.values = Values::kWhole});
    if (r.one_in(2)) n.unary(r.pick({kTfLiteBuiltinFloor, kTfLiteBuiltinCeil}), counts);
    if (r.one_in(4)) threshold(n, counts);
  });
}

TEST(Graphs, WindowsOfZerosGiveZero) {
  const Tolerance tolerance = {.of_peak = kWinograd.of_peak, .keeps_zeros = true};
  const Passes passes = check_networks(12, tolerance, [](Network& n) {
    const Tensor y =
        grow_convolutions(n, wide_image(n, Values::kMask), {.values = Values::kPositive});
    if (n.random.one_in(2)) threshold(n, n.output(y));
  });
  EXPECT_THAT(passes, has_pass("winograd_4x4"));
}

TEST(Graphs, NanAndInfinitySpoilOnlyWhatReadsThem) {
  const Passes passes = check_networks(
      16, kWinograd, [](Network& n) { grow_convolutions(n, wide_image(n, Values::kSpoiled), {}); });
  EXPECT_THAT(passes, ::testing::AllOf(has_pass("winograd_4x4"), has_pass("winograd_2x2")));
}

// Equal windows give equal sums, so a peak can be found by comparing with a pool.
TEST(Graphs, ThresholdsSeeDirectSums) {
  const Passes passes = check_networks(4, kExact, [](Network& n) {
    const Tensor flat = n.resize(kTfLiteBuiltinResizeNearestNeighbor,
                                 n.input(kTfLiteFloat32, {1, 2, 2, 32}), 16, 24, false, false);
    const Tensor heat = n.convolution(flat, 32, Window::square(3));
    n.compare(kTfLiteBuiltinEqual, heat, n.pool(kTfLiteBuiltinMaxPool2d, heat, Window::square(3)));
  });
  EXPECT_THAT(passes, lacks_pass("winograd"));
}

}  // namespace
}  // namespace twite::testing
