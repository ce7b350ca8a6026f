// Convolutions and matrix products on the tuned kernels, against the plain ones.

#include <cmath>

#include "cpu/harness/agreement.h"
#include "cpu/harness/choices.h"
#include "cpu/instruction_set.h"

namespace twite::testing {
namespace {

using ::testing::AllOf;

Tensor image_input(Network& n, TfLiteType type, int longest, int channels) {
  return n.input(type, random_image(n.random, longest, channels));
}

// Every value is 255 above its zero point.
Tensor greatest_input(Network& n, const Ints& shape) {
  return n.quantized(n.input(kTfLiteUInt8, shape, Values::kGreatest), 0.02F, 0);
}

// The greatest sums reach 51 levels above the zero point.
void unsaturated(Network& n, const Tensor& y) { n.quantized(y, y.scale, 0); }

TEST(Convolution, AnyWindow) {
  const Passes passes = check_networks(120, kWinograd, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Tensor x = image_input(n, type, 14, random_channels(r, 20));
    const Window window = random_window(r, x.shape, 5, 3);
    const int channels = random_channels(r, 80);
    n.convolution(x, channels, window, random_activation(r));
  });
  EXPECT_THAT(passes, AllOf(has_pass("conv"), lacks_pass("plain")));
}

TEST(Convolution, Pointwise) {
  const Passes passes = check_networks(60, kSums, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Tensor x = image_input(n, type, 16, random_channels(r, 100));
    const int channels = random_channels(r, 150);
    n.convolution(x, channels, {}, random_activation(r));
  });
  EXPECT_THAT(passes, AllOf(has_pass("pointwise"), lacks_pass("plain")));
}

TEST(Convolution, Groups) {
  const Passes passes = check_networks(30, kWinograd, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const int groups = r.between(2, 5);
    const Tensor x = image_input(n, type, 10, groups * r.length(9));
    const Window window = random_window(r, x.shape, 3, 2);
    const int channels = groups * r.length(18);
    n.convolution(x, channels, window, random_activation(r), {}, groups);
  });
  EXPECT_THAT(passes, lacks_pass("plain"));
}

Passes check_three_by_three(TfLiteType type, int shortest, int longest) {
  return check_networks(8, kWinograd, [=](Network& n) {
    Random& r = n.random;
    const Tensor x = n.input(type, {r.between(1, 2), r.between(shortest, longest),
                                    r.between(shortest, longest), r.between(47, 66)});
    const Window window = {{3}, {3}, x.shape[1] < 3 || x.shape[2] < 3 || r.one_in(2)};
    const int channels = r.between(47, 81);
    // A clamp at one would hide the size of the sums, by which their error is judged.
    n.convolution(x, channels, window, r.pick({Activation::kNone, Activation::kRelu6}));
  });
}

TEST(Winograd, FloatsInLargeTiles) {
  EXPECT_THAT(check_three_by_three(kTfLiteFloat32, 9, 22), has_pass("winograd_4x4"));
}

TEST(Winograd, FloatsInSmallTiles) {
  const Passes passes = check_networks(8, kWinograd, [](Network& n) {
    Random& r = n.random;
    const Tensor x = n.input(kTfLiteFloat32, {2, 2, r.between(41, 80), r.between(47, 66)});
    n.convolution(x, r.between(47, 81), Window::square(3));
  });
  EXPECT_THAT(passes, has_pass("winograd_2x2"));
}

TEST(Winograd, BytesAreExact) {
  EXPECT_THAT(check_three_by_three(kTfLiteInt8, 7, 18), has_pass("winograd_2x2"));
  EXPECT_THAT(check_three_by_three(kTfLiteUInt8, 7, 18), has_pass("winograd_2x2"));
}

// The transformed sums are four times the true ones, and reach 2^31 just above 917 channels.
TEST(Winograd, GreatestSumsDoNotOverflow) {
  const auto check = [](int channels) {
    return check_networks(1, kExact, [=](Network& n) {
      unsaturated(n, n.convolution(greatest_input(n, {1, 8, 8, channels}), 32, Window::square(3),
                                   {}, {.values = Values::kGreatest}));
    });
  };
  EXPECT_THAT(check(917), has_pass("winograd_2x2"));
  EXPECT_THAT(check(918), lacks_pass("winograd"));
}

TEST(Convolution, WeightsBeyondTheCache) {
  check_networks(4, kWinograd, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Tensor x = n.input(type, {1, r.between(3, 6), r.between(3, 6), r.between(200, 260)});
    n.convolution(x, r.between(250, 300), Window::square(3));
    n.convolution(x, r.between(1500, 1600));
  });
}

TEST(Products, HugeBiasesWrapAroundAlike) {
  check_networks(12, kExact, [](Network& n) {
    Random& r = n.random;
    const Weights weights = {.have_huge_bias = true};
    const TfLiteType type = r.byte_type();
    const Tensor x = n.input(type, {1, r.between(6, 10), r.between(6, 10), r.between(30, 50)});
    n.convolution(x, 40, Window::square(3), {}, weights);
    n.convolution(x, 21, Window::square(2), {}, weights);
    n.depthwise(x, Window::square(3), {}, weights);
    n.fully_connected(x, x.channels(), 19, {}, weights);
  });
}

// A ReLU lets kernels take short cuts, but only for sums and multipliers within certain bounds.
// Equal values reach the ends of what a filter can give, and ordinary ones what lies between.
TEST(Products, ReluAtEveryScale) {
  const Passes passes = check_networks(200, kExact, [](Network& n) {
    Random& r = n.random;
    const auto values = [&] {
      return r.pick({Values::kOrdinary, Values::kLeast, Values::kGreatest});
    };
    const int depth =
        r.pick({r.between(1, 40), r.between(100, 300), r.between(100, 300), r.between(300, 2600)});
    const Tensor x = n.input(r.byte_type(), {1, 2, r.between(1, 4), depth}, values());
    const int least = x.type == kTfLiteInt8 ? -128 : 0;
    n.quantized(x, x.scale, least + r.pick({0, 255, r.between(0, 255)}));
    for (int layer = 0; layer < 6; ++layer) {
      const Weights weights = {.have_huge_bias = r.one_in(8),
                               .values = values(),
                               .multiplier = r.one_in(4)
                                                 ? r.pick({0x1p-15F, 1.0F}) * r.real(0.99F, 1.01F)
                                                 : std::exp2(r.real(-22, 8))};
      const Activation relu = r.pick({Activation::kRelu, Activation::kRelu6});
      layer > 0 || depth > 300 ? n.convolution(x, r.pick({5, 16, 28}), {}, relu, weights)
                               : n.depthwise(x, Window::square(3), relu, weights);
    }
  });
  EXPECT_THAT(passes, lacks_pass("plain"));
}

TEST(Depthwise, AnyWindow) {
  const Passes passes = check_networks(100, kSums, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Tensor x = image_input(n, type, 20, random_channels(r, 70));
    const Window window = random_window(r, x.shape, 7, 6);
    const int multiplier = r.pick({1, 1, 1, 2, 3});
    n.depthwise(x, window, random_activation(r), {}, multiplier);
  });
  EXPECT_THAT(passes, AllOf(has_pass("depthwise"), lacks_pass("plain")));
}

TEST(Windows, AlongASequence) {
  check_networks(60, kSums, [](Network& n) {
    Random& r = n.random;
    const Tensor x = n.input(r.type(), {r.between(1, 2), r.between(20, 400), 1, r.length(150)});
    const Slide time = {r.between(1, 9), r.pick({1, 1, 2, 3})};
    const bool pads = r.one_in(2);
    n.depthwise(x, {{time.taps, time.stride, r.pick({1, 1, 2, 70})}, {}});
    n.depthwise(x, {time, {}, pads});
    n.pool(kTfLiteBuiltinAveragePool2d, x, {time, {}, pads});
    n.pool(kTfLiteBuiltinMaxPool2d, x, {time, {}, pads});
    // As in a streaming model, whose state is as long as its window.
    const Window whole = {{time.taps}, {}, false};
    const Tensor state = n.slice(x, 1, 3, time.taps);
    n.pool(kTfLiteBuiltinMaxPool2d, state, whole);
    n.convolution(n.depthwise(state, whole), 7);
  });
}

// Where the processor lacks the arithmetic, allowing it changes nothing.
TEST(Convolution, InFloat16OnRequest) {
  const bool has_halves =
      cpu::with_float16_products(cpu::best_kernels()).has(cpu::Operands::kHalves);
  for (int seed = 0; seed < 16; ++seed) {
    Network n(seed);
    Random& r = n.random;
    const Tensor x = image_input(n, kTfLiteFloat32, 9, 2 * r.between(4, 40));
    const Window window = r.one_in(2) ? Window() : Window::square(2, r.between(1, 2));
    const Tensor y = n.convolution(x, r.between(16, 70), window);
    n.binary(kTfLiteBuiltinAdd, n.input(y.type, y.shape), y);
    const std::string model = n.model();
    const auto exact = Runner(model, {}).run(n.inputs());
    const auto relaxed = Runner(model, {.allows_float16 = true}).run(n.inputs());
    EXPECT_EQ(relaxed != exact, has_halves) << n.description();
    // Float16 has eleven bits, and a sum here has up to 160 terms.
    EXPECT_TRUE(agree(relaxed, exact, {.of_peak = 8 * 0x1p-10F})) << n.description();
    EXPECT_TRUE(Runner(model, {.threads = 2, .allows_float16 = true}).run(n.inputs()) == relaxed);
  }
}

TEST(Convolution, DeepSumsStayInFloat32OnRequest) {
  Network n(1);
  n.convolution(n.input(kTfLiteFloat32, {1, 2, 2, 1026}), 16);
  const std::string model = n.model();
  EXPECT_TRUE(Runner(model, {.allows_float16 = true}).run(n.inputs()) ==
              Runner(model, {}).run(n.inputs()));
}

TEST(Convolution, GoesBeforeAResize) {
  const Passes passes = check_networks(30, kSums, [](Network& n) {
    Random& r = n.random;
    const Tensor small = image_input(n, kTfLiteFloat32, 5, r.between(16, 40));
    const auto code = r.pick({kTfLiteBuiltinResizeBilinear, kTfLiteBuiltinResizeNearestNeighbor});
    Tensors parts = {n.resize(code, small, small.shape[1] * 2 + r.between(0, 3), small.shape[2] * 2,
                              false, r.one_in(2))};
    Ints shape = parts[0].shape;
    const bool comes_first = r.one_in(2);
    for (int others = r.between(0, 2); others > 0; --others) {
      shape.back() = r.length(30);
      parts.insert(comes_first ? parts.end() : parts.begin(), n.input(kTfLiteFloat32, shape));
    }
    const Tensor x = parts.size() > 1 ? n.join(kTfLiteBuiltinConcatenation, parts, 3) : parts[0];
    n.convolution(x, r.length(50), {}, random_activation(r));
  });
  EXPECT_THAT(passes, has_pass("pointwise + add"));
}

TEST(Depthwise, EachSlidingSize) {
  check_networks(20, kSums, [](Network& n) {
    const TfLiteType type = n.random.type();
    const Tensor x = image_input(n, type, 24, random_channels(n.random, 40));
    n.depthwise(x, Window::square(3));
    n.depthwise(x, Window::square(3, 2));
    n.depthwise(x, Window::square(5));
    n.depthwise(x, Window::square(5, 2));
    n.depthwise(x, Window::square(7));
    n.depthwise(x, {{3, 1, 2}, {3, 1, n.random.between(2, 12)}});
  });
}

// Each kind of weights has a kernel of its own somewhere, and each again one for a ReLU.
TEST(Depthwise, SquareWindowsOfBytes) {
  const Passes passes = check_networks(40, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = image_input(n, r.byte_type(), 12, random_channels(r, 20));
    const int middle = x.type == kTfLiteInt8 ? 0 : 128;
    for (const int taps : {3, 3, 5}) {
      const Weights weights = {
          .values = r.pick({Values::kOrdinary, Values::kOrdinary, Values::kExtreme}),
          .zero_point = middle + r.pick({0, 0, 0, -128, -127, 127, 9})};
      const Slide slide = r.one_in(5) ? Slide{taps, 1, 2} : Slide{taps, r.between(1, 2)};
      n.depthwise(x, {slide, slide}, random_activation(r), weights);
    }
  });
  EXPECT_THAT(passes, lacks_pass("plain"));
}

// Float32 holds the sum of 256 of the greatest products exactly, and of no more.
TEST(Depthwise, GreatestSumsAreExact) {
  const auto check = [](int taps) {
    return check_networks(1, kExact, [=](Network& n) {
      unsaturated(n, n.depthwise(greatest_input(n, {1, 18, 18, 5}), Window::square(taps), {},
                                 {.values = Values::kGreatest}));
    });
  };
  EXPECT_THAT(check(16), has_pass("depthwise"));
  EXPECT_THAT(check(17), has_pass("plain"));
}

TEST(Convolution, ManyThinGroups) {
  const Passes passes = check_networks(20, kSums, [](Network& n) {
    Random& r = n.random;
    const int groups = r.between(8, 80);
    const Ints shape = random_image(r, 12, groups * r.between(1, 4));
    const TfLiteType type = r.type();
    const Window window = random_window(r, shape, 4, 1);
    const Tensor x =
        n.input(type, shape, type == kTfLiteFloat32 ? Values::kSpoiled : Values::kOrdinary);
    n.convolution(x, groups * r.between(1, 2), window, random_activation(r), {}, groups);
  });
  EXPECT_THAT(passes, AllOf(has_pass("depthwise"), lacks_pass("plain"), lacks_pass("concat")));
}

// Each is applied in registers if those before it are, and the last product is too deep for one go.
TEST(Convolution, ResidualsAndPrelus) {
  int count = 0;
  check_networks(25, kSums, [&](Network& n) {
    Random& r = n.random;
    const bool is_deep = ++count == 25;
    const Ints shape = is_deep ? Ints{1, 1, 9, 2500} : random_image(r, 9, random_channels(r, 40));
    const Tensor x = n.input(kTfLiteFloat32, shape, is_deep ? Values::kOrdinary : Values::kSpoiled);
    Tensor y =
        n.convolution(x, random_channels(r, 150), Window::square(is_deep ? 1 : r.between(1, 2)),
                      r.one_in(4) ? Activation::kRelu : Activation::kNone);
    for (int i = r.between(1, 3); i > 0; --i) {
      y = r.one_in(2)
              ? n.binary(kTfLiteBuiltinAdd, n.input(y.type, y.shape), y, random_activation(r))
              : n.binary(kTfLiteBuiltinPrelu, y, n.constant(y.type, {r.pick({1, y.channels()})}));
    }
  });
}

TEST(Depthwise, OneTapOfFloatsIsAnEpilogue) {
  const Passes passes = check_networks(4, kSums, [](Network& n) {
    const Tensor x =
        n.input(kTfLiteFloat32, random_image(n.random, 9, random_channels(n.random, 40)));
    n.depthwise(n.unary(kTfLiteBuiltinTanh, x), {}, random_activation(n.random));
  });
  EXPECT_THAT(passes, ::testing::ElementsAre("tanh + multiply + add"));
}

void add_transposed(Network& n, TfLiteType type, bool is_custom) {
  Random& r = n.random;
  const Ints shape = random_image(r, 20, random_channels(r, 24));
  Window window = random_window(r, shape, 6, 1);
  window.rows.stride = std::min(window.rows.stride, 2 * window.rows.taps);
  window.columns.stride = std::min(window.columns.stride, 2 * window.columns.taps);
  Ints input = slid_shape(shape, window, random_channels(r, 24));
  // The built-in operator accepts an input of another size than its output convolves to.
  if (!is_custom && r.one_in(5)) input[r.between(1, 2)] = r.length(12);
  const Activation activation = is_custom ? Activation::kNone : random_activation(r);
  n.transposed_convolution(n.input(type, input), shape, window, activation, is_custom);
}

TEST(TransposedConvolution, AnyWindow) {
  EXPECT_THAT(
      check_networks(80, kWinograd, [](Network& n) { add_transposed(n, n.random.type(), false); }),
      lacks_pass("plain"));
}

TEST(TransposedConvolution, OfMediaPipe) {
  EXPECT_THAT(
      check_networks(15, kWinograd, [](Network& n) { add_transposed(n, kTfLiteFloat32, true); }),
      lacks_pass("plain"));
}

Passes check_fully_connected(int count, const Tolerance& tolerance,
                             const std::vector<TfLiteType>& types, const Weights& weights) {
  return check_networks(count, tolerance, [&](Network& n) {
    Random& r = n.random;
    const int depth = random_channels(r, 200);
    Ints shape = r.shape(r.between(0, 2), 9);
    shape.push_back(depth * r.pick({1, 1, 2}));
    const Tensor x = n.input(r.pick(types), shape);
    const int channels = random_channels(r, 150);
    n.fully_connected(x, depth, channels, random_activation(r), weights);
  });
}

const std::vector<TfLiteType> kAllTypes = {kTfLiteFloat32, kTfLiteInt8, kTfLiteUInt8};

TEST(FullyConnected, ConstantWeights) {
  EXPECT_THAT(check_fully_connected(50, kSums, kAllTypes, {}), lacks_pass("plain"));
}

TEST(FullyConnected, ComputedWeights) {
  EXPECT_THAT(check_fully_connected(40, kSums, kAllTypes, {.are_constant = false}),
              AllOf(has_pass("matmul"), lacks_pass("plain")));
}

TEST(FullyConnected, SparseWeights) {
  EXPECT_THAT(check_fully_connected(12, kSums, {kTfLiteFloat32, kTfLiteInt8}, {.are_sparse = true}),
              lacks_pass("plain"));
}

TEST(FullyConnected, SkipsZeros) {
  const Passes passes = check_networks(40, kSums, [](Network& n) {
    Random& r = n.random;
    const int depth = r.pick({4 * r.between(8, 80), r.between(32, 320)});
    const Tensor x =
        n.input(kTfLiteFloat32, {r.pick({1, 2}), r.pick({1, 3, r.length(150)}), depth});
    const int channels = r.pick({r.between(30, 140), r.between(500, 600)});
    n.fully_connected(x, depth, channels, random_activation(r), {.are_sparse = true});
  });
  EXPECT_THAT(passes, has_pass("sparse_product"));
}

TEST(FullyConnected, NarrowWeights) {
  EXPECT_THAT(check_fully_connected(12, kExact, {kTfLiteInt8}, {kTfLiteInt4}), lacks_pass("plain"));
  EXPECT_THAT(check_fully_connected(12, kSums, {kTfLiteFloat32}, {kTfLiteFloat16}),
              lacks_pass("plain"));
}

// Both sides quantize the input to the same levels, so only the scaling of the sums differs.
TEST(FullyConnected, HybridWeights) {
  EXPECT_THAT(check_fully_connected(30, kSums, {kTfLiteFloat32}, {kTfLiteInt8}),
              AllOf(has_pass("hybrid_product"), lacks_pass("plain")));
  EXPECT_THAT(check_fully_connected(12, kSums, {kTfLiteFloat32}, {kTfLiteInt4}),
              AllOf(has_pass("hybrid_product"), lacks_pass("plain")));
}

// A mask loses nothing to quantization, whichever part of it is taken for the range.
TEST(Convolution, LargeHybridWeights) {
  const Passes passes = check_networks(16, kSums, [](Network& n) {
    Random& r = n.random;
    const Ints shape = {r.between(1, 2), r.length(r.one_in(4) ? 30 : 5), r.length(14),
                        r.between(60, 90)};
    const Window window = r.one_in(4) ? Window() : random_window(r, shape, 3, 2);
    const int depth = window.rows.taps * window.columns.taps * shape[3];
    n.convolution(n.input(kTfLiteFloat32, shape, Values::kMask),
                  (1 << 16) / depth + r.between(1, 20), window, random_activation(r),
                  {kTfLiteInt8});
  });
  EXPECT_THAT(passes, ::testing::ElementsAre("hybrid_conv", "hybrid_product"));
}

// Both sides quantize, over different ranges. Two threads must still give the answer of one.
TEST(Convolution, HybridPatchesHaveTheirOwnRange) {
  const Passes passes = check_networks(1, {.absolute = 0.068F}, [](Network& n) {
    n.convolution(n.input(kTfLiteFloat32, {1, 37, 15, 64}), 114, Window::square(3), {},
                  {kTfLiteInt8});
  });
  EXPECT_THAT(passes, ::testing::ElementsAre("hybrid_conv"));
}

// Here only the plain kernel quantizes the input. That moves each value by up to 2/255, and a sum
// by a deviation of under 0.008, of which six are allowed.
TEST(Convolution, HybridWeights) {
  const Passes passes = check_networks(15, {.absolute = 0.048F}, [](Network& n) {
    const Tensor x = image_input(n, kTfLiteFloat32, 10, random_channels(n.random, 20));
    const Window window = random_window(n.random, x.shape, 3, 2);
    n.convolution(x, random_channels(n.random, 40), window, {}, {kTfLiteInt8});
    n.depthwise(x, window, {}, {kTfLiteInt8});
  });
  EXPECT_THAT(passes, lacks_pass("plain"));
}

// Some axes of `batch` are dropped or become 1.
Ints factor_shape(Random& r, Ints batch, int rows, int columns, bool is_transposed) {
  if (!batch.empty() && r.one_in(3)) batch[r.between(0, static_cast<int>(batch.size()) - 1)] = 1;
  if (!batch.empty() && r.one_in(4)) batch.erase(batch.begin());
  batch.push_back(is_transposed ? columns : rows);
  batch.push_back(is_transposed ? rows : columns);
  return batch;
}

TEST(BatchMatmul, AnyFactors) {
  const Passes passes = check_networks(100, kSums, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.pick({kTfLiteFloat32, kTfLiteInt8});
    const Ints batch = r.shape(r.between(0, 2), 4);
    const int depth = random_channels(r, 70);
    const bool transposes_a = r.one_in(3);
    const bool transposes_b = r.one_in(2);
    const Ints left = factor_shape(r, batch, r.length(40), depth, transposes_a);
    const Ints right = factor_shape(r, batch, depth, random_channels(r, 90), transposes_b);
    const bool left_is_constant = r.one_in(8);
    const Tensor a = left_is_constant ? n.constant(type, left) : n.input(type, left);
    const Tensor b =
        !left_is_constant && r.one_in(3) ? n.constant(type, right) : n.input(type, right);
    n.batch_matmul(a, b, transposes_a, transposes_b);
  });
  EXPECT_THAT(passes, AllOf(has_pass("matmul"), has_pass("pointwise"), lacks_pass("plain")));
}

// Its panels are so deep that they are taken in slices. Four thousand terms err twice as much as
// one thousand.
TEST(FullyConnected, LongRows) {
  check_networks(2, {.of_peak = 2 * kSums.of_peak}, [](Network& n) {
    const Tensor x =
        n.input(kTfLiteFloat32, {n.random.between(9, 20), n.random.between(4200, 4300)});
    n.fully_connected(x, x.channels(), 67, Activation::kRelu6);
  });
}

// The second run starts from the state that the first left.
TEST(Lstm, AnySequence) {
  const Passes passes = check_networks(20, kSums, [](Network& n) {
    Random& r = n.random;
    Ints shape = r.shape(r.between(1, 2), 6);
    shape.push_back(random_channels(r, 40));
    const Tensor x = n.input(kTfLiteFloat32, shape);
    const int cells = random_channels(r, 50);
    const bool is_time_major = r.one_in(2);
    const Tensor y = n.lstm(x, cells, is_time_major, r.pick({0.0F, 0.5F}));
    if (r.one_in(2)) n.join(kTfLiteBuiltinConcatenation, {x, y}, x.rank() - 1);
  });
  EXPECT_THAT(passes, AllOf(has_pass("lstm"), lacks_pass("plain")));
}

}  // namespace
}  // namespace twite::testing
