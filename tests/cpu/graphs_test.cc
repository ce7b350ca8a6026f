// Graphs of several operators, which are rewritten, fused, placed and pipelined, against the plain
// kernels.

#include "cpu/harness/agreement.h"
#include "cpu/harness/choices.h"
#include "cpu/harness/layers_at_random.h"

namespace twite::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;

TEST(Graphs, Tangles) {
  const Passes passes = check_networks(150, kWinograd, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Tensor x = n.input(type, random_image(r, 16, random_channels(r, 32)));
    grow_tangle(n, x, r.between(3, 14));
  });
  EXPECT_THAT(passes, AllOf(has_pass(" + "), has_pass("plain"), has_pass("concat"),
                            has_pass("layer_norm"), has_pass("silu"), has_pass("matmul")));
}

// Few and long rows are what suits a pipeline.
TEST(Graphs, Stacks) {
  const Passes passes = check_networks(40, kWinograd, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Tensor x =
        n.input(type, {r.between(1, 2), r.between(5, 14), r.between(90, 140), r.between(8, 24)});
    grow_stack(n, x, r.between(2, 6));
  });
  EXPECT_THAT(passes, has_pass(" + "));
}

// Its widest tensors exceed any second-level cache, so it is a pipeline on one thread too.
TEST(Graphs, LargeBottleneckIsAPipeline) {
  const Passes passes = check_networks(3, kSums, [](Network& n) {
    const TfLiteType type = n.random.type();
    const int height = n.random.between(61, 70) * (type == kTfLiteFloat32 ? 1 : 3);
    const Tensor x = n.input(type, {1, height, n.random.between(150, 170), 8});
    const Tensor wide = n.convolution(x, 48, {}, Activation::kRelu6);
    const Tensor mixed = n.depthwise(wide, Window::square(3), Activation::kRelu6);
    n.binary(kTfLiteBuiltinAdd, n.convolution(mixed, 8), x);
  });
  EXPECT_THAT(passes, has_pass("pointwise > depthwise > pointwise + add"));
}

// Its rings exceed most second-level caches, but its tensors would go all the way to memory.
TEST(Graphs, WideImageIsAPipeline) {
  const Passes passes = check_networks(1, kExact, [](Network& n) {
    const Tensor x = n.input(kTfLiteFloat32, {1, 24, 1000, 48});
    const Window window = {{2}, {}};
    n.pool(kTfLiteBuiltinMaxPool2d, n.pool(kTfLiteBuiltinMaxPool2d, x, window), window);
  });
  EXPECT_THAT(passes, has_pass("max_pool > max_pool"));
}

Tensor small_image(Network& n, TfLiteType type) { return n.input(type, {2, 5, 6, 19}); }

TEST(Placement, SlicesAndConcatenationsCopyNothing) {
  const Passes passes = check_networks(8, kSums, [](Network& n) {
    const Tensor x = n.convolution(small_image(n, n.random.type()), 24);
    const Tensors halves = n.split(kTfLiteBuiltinSplitV, x, 3, {7, 17});
    const Tensor left = n.depthwise(halves[0], Window::square(3));
    const Tensor right = n.quantized(n.convolution(halves[1], 5), left.scale, left.zero_point);
    n.reshape(n.join(kTfLiteBuiltinConcatenation, {left, right}, 3), {2, 5, 6, 12});
  });
  EXPECT_THAT(passes, AllOf(lacks_pass("copy"), lacks_pass("concat")));
}

TEST(Fusion, EpilogueIsAList) {
  const Passes passes = check_networks(2, kSums, [](Network& n) {
    const Tensor x = small_image(n, kTfLiteFloat32);
    const Tensor sum = n.binary(kTfLiteBuiltinAdd, x, n.convolution(x, x.channels()));
    const Tensor slopes = n.constant(x.type, {x.channels()});
    n.unary(kTfLiteBuiltinHardSwish, n.binary(kTfLiteBuiltinPrelu, sum, slopes));
  });
  EXPECT_THAT(passes, ElementsAre("pointwise + add + prelu + hard_swish"));
}

TEST(Fusion, LeavesWhatOthersRead) {
  const Passes passes = check_networks(8, kSums, [](Network& n) {
    const Tensor y = n.convolution(small_image(n, n.random.type()), 21);
    n.random.one_in(2) ? n.output(y) : n.pool(kTfLiteBuiltinMaxPool2d, y, Window::square(2));
    n.unary(n.random.pick({kTfLiteBuiltinRelu, kTfLiteBuiltinTanh}), y);
  });
  EXPECT_THAT(passes, lacks_pass("pointwise + "));
}

Ints random_border(Random& r, int widest) {
  return {
      0, 0, r.between(1, widest), r.between(0, widest), r.between(0, widest), r.between(0, widest),
      0, 0};
}

TEST(Rewrites, ZeroBorderFoldsIntoFilters) {
  const Passes passes = check_networks(40, kWinograd, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Tensor x = n.input(type, random_image(r, 9, random_channels(r, 34)));
    const Tensor padded = n.pad(x, random_border(r, 9));
    Window window = random_window(r, padded.shape, 5, 3);
    window.pads |= window.columns.taps == 1;
    window.columns.taps = std::max(window.columns.taps, 2);
    n.convolution(padded, 33, window);
    n.depthwise(padded, window);
  });
  EXPECT_THAT(passes, lacks_pass("pad"));
}

TEST(Rewrites, OtherBordersStay) {
  const auto check = [](const std::function<void(Network&, const Tensor&)>& build) {
    return check_networks(6, kWinograd,
                          [&](Network& n) { build(n, small_image(n, n.random.type())); });
  };
  const Ints border = {0, 0, 1, 1, 1, 1, 0, 0};
  const Window window = Window::square(3);
  EXPECT_THAT(
      check([&](Network& n, const Tensor& x) { n.depthwise(n.pad(x, border, false), window); }),
      has_pass("pad"));
  EXPECT_THAT(check([&](Network& n, const Tensor& x) {
                n.depthwise(n.pad(x, {1, 0, 1, 1, 1, 1, 0, 0}), window);
              }),
              has_pass("pad"));
  EXPECT_THAT(check([&](Network& n, const Tensor& x) {
                n.fully_connected(n.pad(x, border), x.channels(), 7);
              }),
              has_pass("pad"));
  EXPECT_THAT(check([&](Network& n, const Tensor& x) {
                n.pool(kTfLiteBuiltinAveragePool2d, n.pad(x, border), window);
              }),
              has_pass("pad"));
}

Passes check_padded_max_pool(Activation activation, int margin) {
  return check_networks(6, kSums, [=](Network& n) {
    const Tensor x = n.convolution(small_image(n, n.random.type()), 20, {}, activation);
    const Tensor padded = n.pad(x, {0, 0, margin, 1, 1, margin, 0, 0});
    n.pool(kTfLiteBuiltinMaxPool2d, padded, {{3, 2}, {3, 2}, false});
  });
}

TEST(Rewrites, ZeroBorderFoldsIntoMaximumOfPositives) {
  EXPECT_THAT(check_padded_max_pool(Activation::kRelu, 1), lacks_pass("pad"));
  EXPECT_THAT(check_padded_max_pool(Activation::kReluN1To1, 1), has_pass("pad"));
  EXPECT_THAT(check_padded_max_pool(Activation::kRelu, 3), has_pass("pad"));
}

TEST(Rewrites, ClampsCompose) {
  const Passes passes = check_networks(12, kSums, [](Network& n) {
    const std::vector clamps = {kTfLiteBuiltinRelu, kTfLiteBuiltinRelu6, kTfLiteBuiltinReluN1To1,
                                kTfLiteBuiltinRelu0To1};
    const Tensor x = small_image(n, kTfLiteFloat32);
    const Tensor y = n.convolution(x, 9, {}, random_activation(n.random));
    const Tensor clamped = n.unary(n.random.pick(clamps), y);
    n.unary(n.random.pick(clamps), clamped);
  });
  EXPECT_THAT(passes, ElementsAre("pointwise"));
}

TEST(Rewrites, FunctionsOfOneTensorOfBytesAreOneTable) {
  const Passes passes = check_networks(12, kExact, [](Network& n) {
    const Tensor x = small_image(n, n.random.byte_type());
    const Tensor gated = n.binary(kTfLiteBuiltinMul, x, n.unary(kTfLiteBuiltinLogistic, x));
    const Tensor shifted = n.binary(kTfLiteBuiltinSub, gated, n.constant(x.type, {1}));
    n.convert(kTfLiteBuiltinQuantize, shifted, n.random.byte_type());
  });
  EXPECT_THAT(passes, ElementsAre("lookup"));
}

Passes check_gate(bool gates_itself, bool gate_is_output) {
  return check_networks(2, kSums, [=](Network& n) {
    const Tensor x = small_image(n, kTfLiteFloat32);
    const Tensor gate = n.unary(kTfLiteBuiltinLogistic, gates_itself ? x : small_image(n, x.type));
    n.binary(kTfLiteBuiltinMul, gate_is_output ? n.output(gate) : gate, x, Activation::kReluN1To1);
  });
}

TEST(Rewrites, Silu) {
  EXPECT_THAT(check_gate(true, false), ElementsAre("silu"));
  EXPECT_THAT(check_gate(false, false), lacks_pass("silu"));
  EXPECT_THAT(check_gate(true, true), lacks_pass("silu"));
}

TEST(Rewrites, LayerNorm) {
  const Passes passes = check_networks(20, kSums, [](Network& n) {
    Ints shape = n.random.shape(n.random.between(0, 3), 6);
    shape.push_back(n.random.between(2, 100));
    layer_norm(n, n.input(kTfLiteFloat32, shape));
  });
  EXPECT_THAT(passes, ElementsAre("layer_norm"));
}

// Each network departs from the pattern in one place.
TEST(Rewrites, NearlyLayerNorm) {
  int flaw = 0;
  const Passes passes = check_networks(7, kSums, [&](Network& n) {
    ++flaw;
    const Tensor x = n.input(kTfLiteFloat32, {9, 9});
    const Tensor other = flaw == 1 ? n.input(x.type, x.shape) : x;
    const Tensor mean = n.reduce(kTfLiteBuiltinMean, other, {flaw == 2 ? 0 : 1}, flaw != 3);
    const Tensor centred =
        n.binary(kTfLiteBuiltinSub, x, mean, flaw == 4 ? Activation::kRelu : Activation::kNone);
    const Tensor squares = n.unary(kTfLiteBuiltinSquare, flaw == 5 ? x : centred);
    const Tensor variance =
        n.reduce(flaw == 6 ? kTfLiteBuiltinSum : kTfLiteBuiltinMean, squares, {1});
    const Tensor epsilon =
        flaw == 7 ? n.unary(kTfLiteBuiltinExp, n.constant(x.type, {9, 1})) : n.scalar(0.25F);
    const Tensor sum = n.binary(kTfLiteBuiltinAdd, variance, epsilon);
    n.binary(kTfLiteBuiltinMul, centred, n.unary(kTfLiteBuiltinRsqrt, sum));
  });
  EXPECT_THAT(passes, lacks_pass("layer_norm"));
}

TEST(Graphs, LargeCopiesAreCutForThreads) {
  check_networks(6, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = n.input(
        r.type(), {r.between(1, 2), r.between(40, 60), r.between(40, 60), r.between(30, 50)});
    const Tensor turned = n.output(n.transpose(x, r.permutation(4)));
    n.join(kTfLiteBuiltinConcatenation, {turned, n.slice(turned, 1, 0, 1)}, 1);
    n.pad(x, {0, 0, 1, 20, 3, 0, 0, 0}, false);
  });
}

TEST(Graphs, InsideWhileBodies) {
  const Passes passes = check_networks(15, kWinograd, [](Network& n) {
    const TfLiteType type = n.random.type();
    const Tensor start = n.input(type, random_image(n.random, 12, random_channels(n.random, 32)));
    n.repeat(n.unary(kTfLiteBuiltinTanh, start), 3, [&](const Tensor& x) {
      const Tensor mixed = n.depthwise(n.shuffle(n.convolution(x, 20), 3), Window::square(3));
      const Tensor sum = n.binary(kTfLiteBuiltinAdd, n.convolution(mixed, x.channels()), x);
      return n.unary(kTfLiteBuiltinTanh, sum);
    });
  });
  EXPECT_THAT(passes, has_pass("depthwise"));
}

}  // namespace
}  // namespace twite::testing
