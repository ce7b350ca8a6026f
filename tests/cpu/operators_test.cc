// The operators without weights on the tuned kernels, against the plain ones.

#include "cpu/harness/agreement.h"
#include "cpu/harness/choices.h"

namespace twite::testing {
namespace {

using ::testing::AllOf;
using Code = Network::Code;

Ints random_shape(Random& r, int least_rank = 0) {
  const int rank = r.between(least_rank, 4);
  Ints shape = r.shape(rank, 7);
  if (rank > 0 && r.one_in(2)) shape.back() = random_channels(r, 70);
  return shape;
}

Tensor random_input(Network& n, int least_rank = 0, Values values = Values::kOrdinary) {
  const TfLiteType type = n.random.type();
  return n.input(type, random_shape(n.random, least_rank), values);
}

// Any type whose elements take whole bytes can be moved.
Tensor movable_input(Network& n) {
  const TfLiteType type = n.random.pick(
      {kTfLiteFloat32, kTfLiteInt8, kTfLiteUInt8, kTfLiteInt16, kTfLiteInt32, kTfLiteInt64});
  return n.input(type, random_shape(n.random, 1));
}

void expect_tuned(int count, const Tolerance& tolerance,
                  const std::function<void(Network&)>& build) {
  EXPECT_THAT(check_networks(count, tolerance, build), lacks_pass("plain"));
}

struct Function {
  const char* name;
  Code code;
  Tolerance tolerance;
};

std::string name_of(const ::testing::TestParamInfo<Function>& info) { return info.param.name; }

class Unary : public ::testing::TestWithParam<Function> {};

TEST_P(Unary, Floats) {
  expect_tuned(4, GetParam().tolerance, [](Network& n) {
    const Ints shape = {n.random.between(1, 40), n.random.between(300, 400)};
    n.unary(GetParam().code, n.input(kTfLiteFloat32, shape, Values::kSpecial));
    n.unary(GetParam().code, n.input(kTfLiteFloat32, random_shape(n.random)));
  });
}

// Results within a few times 2^-126 of zero may be flushed by one side only.
constexpr Tolerance kFewUlps = {.of_value = 4 * kUlp, .absolute = 0x1p-124F};

INSTANTIATE_TEST_SUITE_P(
    Elementwise, Unary,
    ::testing::Values(
        Function{"Abs", kTfLiteBuiltinAbs}, Function{"Neg", kTfLiteBuiltinNeg},
        Function{"Sqrt", kTfLiteBuiltinSqrt}, Function{"Rsqrt", kTfLiteBuiltinRsqrt},
        Function{"Square", kTfLiteBuiltinSquare}, Function{"Relu", kTfLiteBuiltinRelu},
        Function{"Relu6", kTfLiteBuiltinRelu6}, Function{"ReluN1To1", kTfLiteBuiltinReluN1To1},
        Function{"Relu0To1", kTfLiteBuiltinRelu0To1},
        Function{"LeakyRelu", kTfLiteBuiltinLeakyRelu},
        Function{"Exp", kTfLiteBuiltinExp, kFewUlps}, Function{"Log", kTfLiteBuiltinLog, kFewUlps},
        Function{"Elu", kTfLiteBuiltinElu, kFewUlps},
        Function{"Tanh", kTfLiteBuiltinTanh, kFewUlps},
        Function{"Logistic", kTfLiteBuiltinLogistic, kFewUlps},
        // These multiply x by a factor that nears zero, and whose error there is absolute.
        Function{
            "HardSwish", kTfLiteBuiltinHardSwish, {.of_value = 4 * kUlp, .absolute = 2 * kUlp}},
        Function{"Gelu", kTfLiteBuiltinGelu, {.of_value = 4 * kUlp, .absolute = 4 * kUlp}}),
    name_of);

TEST(Elementwise, TablesOfBytes) {
  const Passes passes = check_networks(50, kExact, [](Network& n) {
    const Code code = n.random.pick(
        {kTfLiteBuiltinAbs, kTfLiteBuiltinNeg, kTfLiteBuiltinSquare, kTfLiteBuiltinExp,
         kTfLiteBuiltinLog, kTfLiteBuiltinRelu, kTfLiteBuiltinRelu6, kTfLiteBuiltinReluN1To1,
         kTfLiteBuiltinRelu0To1, kTfLiteBuiltinLeakyRelu, kTfLiteBuiltinElu, kTfLiteBuiltinGelu,
         kTfLiteBuiltinHardSwish, kTfLiteBuiltinLogistic, kTfLiteBuiltinTanh});
    const TfLiteType type = n.random.byte_type();
    n.unary(code, n.input(type, {n.random.between(1, 3000)}));
  });
  EXPECT_THAT(passes, AllOf(has_pass("lookup"), lacks_pass("plain")));
}

TEST(Elementwise, Conversions) {
  expect_tuned(20, kExact, [](Network& n) {
    const TfLiteType type = n.random.byte_type();
    const Tensor floats = n.input(kTfLiteFloat32, random_shape(n.random), Values::kSpecial);
    const Tensor bytes = n.input(type, random_shape(n.random));
    n.convert(kTfLiteBuiltinQuantize, floats, type);
    n.convert(kTfLiteBuiltinQuantize, bytes, n.random.byte_type());
    n.convert(kTfLiteBuiltinDequantize, bytes, kTfLiteFloat32);
    n.convert(kTfLiteBuiltinCast, n.quantized(n.input(type, bytes.shape), 1, 0), kTfLiteFloat32);
  });
}

// Some axes become 1, and some in front are dropped.
Ints operand_shape(Random& r, Ints shape) {
  if (r.one_in(3)) return shape;
  for (int& dim : shape) dim = r.one_in(2) ? 1 : dim;
  if (r.one_in(3)) shape.erase(shape.begin(), shape.begin() + r.between(0, shape.size()));
  return shape;
}

class Binary : public ::testing::TestWithParam<Function> {};

TEST_P(Binary, Broadcasts) {
  expect_tuned(30, kExact, [](Network& n) {
    Random& r = n.random;
    const TfLiteType type = r.type();
    const Ints shape = random_shape(r);
    const Ints other = operand_shape(r, shape);
    Tensor a = n.input(type, operand_shape(r, shape), Values::kSpecial);
    Tensor b = r.one_in(2) ? n.input(type, other, Values::kSpecial)
                           : n.constant(type, other, Values::kSpecial);
    if (r.one_in(2)) std::swap(a, b);
    n.binary(GetParam().code, a, b, random_activation(r));
  });
}

INSTANTIATE_TEST_SUITE_P(
    Elementwise, Binary,
    ::testing::Values(Function{"Add", kTfLiteBuiltinAdd}, Function{"Sub", kTfLiteBuiltinSub},
                      Function{"Mul", kTfLiteBuiltinMul}, Function{"Div", kTfLiteBuiltinDiv},
                      Function{"Maximum", kTfLiteBuiltinMaximum},
                      Function{"Minimum", kTfLiteBuiltinMinimum},
                      Function{"SquaredDifference", kTfLiteBuiltinSquaredDifference},
                      Function{"Prelu", kTfLiteBuiltinPrelu}),
    name_of);

void add_pool(Network& n, Code code, Values values) {
  Random& r = n.random;
  const TfLiteType type = r.type();
  const Tensor x = n.input(type, random_image(r, 18, random_channels(r, 70)), values);
  const Window window = random_window(r, x.shape, r.pick({3, 3, 20}), 1);
  n.pool(code, x, window, random_activation(r));
}

TEST(Pool, Maximum) {
  expect_tuned(50, kExact,
               [](Network& n) { add_pool(n, kTfLiteBuiltinMaxPool2d, Values::kSpecial); });
}

// The sums are made in the same order, and then multiplied rather than divided.
TEST(Pool, Average) {
  expect_tuned(50, kFewUlps,
               [](Network& n) { add_pool(n, kTfLiteBuiltinAveragePool2d, Values::kOrdinary); });
}

TEST(Resize, AnySize) {
  expect_tuned(80, kExact, [](Network& n) {
    Random& r = n.random;
    const bool is_nearest = r.one_in(2);
    const bool aligns = r.one_in(2);
    const bool centres = (is_nearest || !aligns) && r.one_in(2);
    const TfLiteType type = r.type();
    const Tensor x = n.input(type, random_image(r, 12, random_channels(r, 40)));
    const Ints size = r.one_in(5) ? Ints{x.shape[1], x.shape[2]} : r.shape(2, 30);
    n.resize(is_nearest ? kTfLiteBuiltinResizeNearestNeighbor : kTfLiteBuiltinResizeBilinear, x,
             size[0], size[1], aligns, centres);
  });
}

// Their rows share the work along the input's, also in a pipeline that uses the same scratch
// memory.
TEST(Resize, Enlargements) {
  expect_tuned(40, kExact, [](Network& n) {
    Random& r = n.random;
    const bool aligns = r.one_in(2);
    const Tensor x = n.input(r.type(), random_image(r, 6, random_channels(r, 24)));
    const Tensor y =
        n.resize(kTfLiteBuiltinResizeBilinear, x, x.shape[1] * r.between(2, 9) + r.between(0, 1),
                 r.length(70), aligns, !aligns && r.one_in(2));
    if (r.one_in(2)) n.pool(kTfLiteBuiltinMaxPool2d, y, Window::square(2));
  });
}

// With both options, each output takes the next pixel.
TEST(Resize, ToTheSameSizeMayShift) {
  expect_tuned(1, kExact, [](Network& n) {
    const Tensor x = n.input(kTfLiteInt8, {1, 4, 5, 3});
    n.resize(kTfLiteBuiltinResizeNearestNeighbor, x, 4, 5, true, true);
  });
}

TEST(Reduction, AnyAxes) {
  const Passes passes = check_networks(120, kSums, [](Network& n) {
    Random& r = n.random;
    const Tensor x = random_input(n, 1);
    Ints axes = r.permutation(x.rank());
    axes.resize(r.between(1, x.rank()));
    const Code code = r.pick({kTfLiteBuiltinMean, kTfLiteBuiltinSum, kTfLiteBuiltinReduceMax});
    n.reduce(code, x, axes, r.one_in(2));
  });
  EXPECT_THAT(passes, ::testing::IsSupersetOf({"sum", "sum_pool", "average_pool", "max_pool"}));
}

TEST(Reduction, SumsOfBytesBeyond32Bits) {
  Network n(1);
  const Tensor x = n.quantized(n.input(kTfLiteUInt8, {1, 2910, 2910, 1}, Values::kGreatest), 1, 0);
  n.quantized(n.reduce(kTfLiteBuiltinMean, x, {1, 2}), 1, 0);
  n.quantized(n.pool(kTfLiteBuiltinAveragePool2d, x, {{2910}, {2910}, false}), 1, 0);
  const std::string model = n.model();
  const Array greatest = {kTfLiteUInt8, {1, 1, 1, 1}, "\xFF"};
  EXPECT_TRUE(agree(Runner(model, {}).run(n.inputs()), {greatest, greatest}, kExact));
}

TEST(Reduction, ArgMax) {
  const Passes passes = check_networks(60, kExact, [](Network& n) {
    const Tensor x = random_input(n, 1, Values::kSpecial);
    const int axis = n.random.one_in(5) ? n.random.between(0, x.rank() - 1) : x.rank() - 1;
    n.arg_max(x, axis, n.random.pick({kTfLiteInt32, kTfLiteInt64}));
  });
  EXPECT_THAT(passes, has_pass("arg_max"));
}

TEST(Reduction, ArgMaxOfBytesTakesTheFirst) {
  expect_tuned(60, kExact, [](Network& n) {
    Random& r = n.random;
    const int length = r.pick({r.between(2, 70), r.between(250, 260)});
    const Values values =
        r.pick({Values::kOrdinary, Values::kExtreme, Values::kLeast, Values::kGreatest});
    n.arg_max(n.input(r.byte_type(), {40, length}, values), 1, kTfLiteInt32);
  });
}

// An exponent of up to 16 is itself rounded by up to 8 ulps of the result, on each side.
TEST(Softmax, AnyRows) {
  expect_tuned(30, {.of_value = 24 * kUlp}, [](Network& n) {
    const Tensor x = n.input(kTfLiteFloat32, random_shape(n.random, 1));
    n.softmax(x, n.random.pick({1.0F, 0.3F, 4.0F}));
  });
}

TEST(Softmax, MasksGiveZero) {
  expect_tuned(4, {.of_value = 24 * kUlp}, [](Network& n) {
    const Tensor x = n.input(kTfLiteFloat32, {5, n.random.between(1, 40)});
    const Tensor masked =
        n.binary(kTfLiteBuiltinAdd, x, n.scalar(n.random.pick({-1e9F, -INFINITY})));
    n.softmax(n.join(kTfLiteBuiltinConcatenation, {masked, x}, 1));
  });
}

TEST(Layout, Slices) {
  expect_tuned(50, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = movable_input(n);
    const int axis = r.between(0, x.rank() - 1);
    const int first = r.between(0, x.shape[axis] - 1);
    const int step = r.pick({1, 1, 2, -1, -3});
    const int room = (step > 0 ? x.shape[axis] - 1 - first : first) / std::abs(step) + 1;
    n.slice(x, axis, first, r.between(1, room), step);
  });
}

TEST(Layout, Rearrangements) {
  expect_tuned(25, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = movable_input(n);
    const int axis = r.between(0, x.rank() - 1);
    Ints expanded = x.shape;
    expanded.insert(expanded.begin() + axis, 1);
    Ints squeezed = x.shape;
    std::erase(squeezed, 1);
    Ints multiples(x.rank(), 1);
    Ints tiled = x.shape;
    tiled[axis] *= multiples[axis] = r.between(1, 3);
    Ints broadcast = expanded;
    broadcast[axis] = r.between(1, 3);

    n.transpose(x, r.permutation(x.rank()));
    n.reshape(x, {size_of(x.shape)});
    n.rearrange(kTfLiteBuiltinSqueeze, x, {}, squeezed);
    n.rearrange(kTfLiteBuiltinReverseV2, x, {{axis}}, x.shape);
    n.rearrange(kTfLiteBuiltinTile, x, {multiples}, tiled);
    n.rearrange(kTfLiteBuiltinBroadcastTo,
                n.rearrange(kTfLiteBuiltinExpandDims, x, {{axis}}, expanded), {broadcast},
                broadcast);
  });
}

TEST(Layout, Blocks) {
  expect_tuned(15, kExact, [](Network& n) {
    Random& r = n.random;
    const int block = r.between(1, 3);
    const TfLiteType type = r.type();
    const Tensor x = n.input(type, random_image(r, 5, block * block * r.length(5)));
    const Tensor spread = n.output(n.move_blocks(kTfLiteBuiltinDepthToSpace, x, block));
    n.move_blocks(kTfLiteBuiltinSpaceToDepth, spread, block);
  });
}

TEST(Layout, SplitsAndJoins) {
  expect_tuned(40, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = r.one_in(2) ? movable_input(n) : random_input(n, 1);
    const int axis = r.between(0, x.rank() - 1);
    Ints shape = x.shape;
    shape[axis] = r.length(20);
    const Tensor y = r.one_in(3) ? n.constant(x.type, shape) : n.input(x.type, shape);
    const Tensor joined = n.output(n.join(kTfLiteBuiltinConcatenation, {x, y, x}, axis));
    n.split(kTfLiteBuiltinSplitV, joined, axis, {shape[axis], 2 * x.shape[axis]});

    const int new_axis = r.between(0, x.rank());
    const Tensor twin = n.input(x.type, x.shape);
    const Tensor packed = n.output(n.join(kTfLiteBuiltinPack, {x, twin}, new_axis));
    n.split(kTfLiteBuiltinSplit, packed, new_axis, {1, 1});
    n.split(kTfLiteBuiltinUnpack, packed, new_axis, {1, 1});
  });
}

TEST(Layout, Pads) {
  expect_tuned(50, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = movable_input(n);
    Ints margins(2 * x.shape.size());
    const size_t first = r.one_in(3) ? margins.size() - 2 : 0;
    std::generate(margins.begin() + first, margins.end(), [&] { return r.pick({0, 0, 1, 3}); });
    n.pad(x, margins, r.one_in(2));
  });
}

TEST(Gather, LargeOnesAreSharedAmongThreads) {
  check_networks(6, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = n.input(r.type(), {3, r.between(40, 50), r.between(40, 50), r.pick({16, 33})});
    for (int axis = 0; axis < 4; ++axis) n.shuffle(x, axis);
  });
}

}  // namespace
}  // namespace twite::testing
