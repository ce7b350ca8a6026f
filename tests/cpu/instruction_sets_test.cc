// The choice of an instruction set, and the corners in which the sets' integer arithmetic differs.

#include "cpu/harness/agreement.h"
#include "cpu/harness/choices.h"
#include "cpu/instruction_set.h"

namespace twite::testing {
namespace {

std::string best_of(const std::vector<const char*>& names, const char* cap) {
  std::vector<cpu::Kernels> sets(names.size());
  for (size_t i = 0; i < names.size(); ++i) sets[i].name = names[i];
  return cpu::best_within(sets, cap).name;
}

TEST(InstructionSets, CapGivesTheBestThatIsNoBetter) {
  const std::vector<const char*> ice_lake = {"portable", "avx2", "avx512", "avx512vnni"};
  EXPECT_EQ(best_of(ice_lake, "portable"), "portable");
  EXPECT_EQ(best_of(ice_lake, "avxvnni"), "avx2");
  EXPECT_EQ(best_of(ice_lake, "avx512"), "avx512");
  EXPECT_EQ(best_of({"portable", "avx2", "avxvnni"}, "avx512"), "avxvnni");
  EXPECT_EQ(best_of({"portable", "neon", "neondot"}, "neon"), "neon");
  EXPECT_EQ(best_of({"portable", "neon", "neondot"}, "portable"), "portable");
  EXPECT_EQ(best_of({"portable", "neon"}, "neondot"), "neon");
}

TEST(InstructionSets, OtherNamesCapNothing) {
  for (const char* cap : std::initializer_list<const char*>{nullptr, "", "neon", "sse9"})
    EXPECT_EQ(best_of({"portable", "avx2", "avx512"}, cap), "avx512");
  EXPECT_EQ(best_of({"portable", "neon", "neondot"}, "avx2"), "neondot");
}

// Each set with quads, where it is an error to multiply pairs.
std::vector<cpu::Kernels> kernels_for_quads_alone() {
  std::vector<cpu::Kernels> sets = emulated_kernels();
  sets.insert(sets.end(), cpu::supported_kernels().begin(), cpu::supported_kernels().end());
  std::erase_if(sets, [](const cpu::Kernels& set) { return !set.has(cpu::Operands::kQuads); });
  for (cpu::Kernels& set : sets) {
    for (cpu::Gemm& gemm : set.gemm.pairs)
      gemm.run = [](const cpu::GemmArgs&) { FAIL() << "it multiplied pairs"; };
  }
  return sets;
}

TEST(Quads, ServeWeightsWithAnyZeroPoint) {
  static const std::vector<cpu::Kernels> sets = kernels_for_quads_alone();
  if (sets.empty()) GTEST_SKIP() << "This processor has no product of quads.";
  for (const int zero_point : {0, 1, 127, 128, 129, 255}) {
    Network n(zero_point);
    const Weights weights = {.values = Values::kExtremeApart, .zero_point = zero_point};
    const Tensor x = n.input(kTfLiteUInt8, {1, 7, 6, 21});
    n.convolution(x, 19, {}, {}, weights);
    n.convolution(x, 35, Window::square(3, 2), {}, weights);
    const std::string model = n.model();
    const std::vector<Array> expected = Runner(model, {Engine::Kind::kPlain}).run(n.inputs());
    for (const cpu::Kernels& set : sets) {
      const std::vector<Array> actual = Runner(model, {.kernels = &set}).run(n.inputs());
      EXPECT_TRUE(agree(actual, expected, kExact)) << set.name << ", zero point " << zero_point;
    }
  }
}

// Twice -128 * -128 is one more than int16 holds.
TEST(Quads, ExtremeProductsAreExact) {
  for (const Values values : {Values::kExtreme, Values::kExtremeApart}) {
    check_networks(6, kExact, [=](Network& n) {
      const TfLiteType type = n.random.byte_type();
      const Tensor x = n.input(type, {1, 5, 7, random_channels(n.random, 40)}, Values::kExtreme);
      n.convolution(x, random_channels(n.random, 40), {}, {}, {.values = values});
      n.convolution(x, random_channels(n.random, 40), Window::square(2), {}, {.values = values});
      n.depthwise(x, Window::square(3), {}, {.values = values});
    });
  }
}

// Windows of three columns have a kernel of their own where there is a dot product.
TEST(Depthwise, ThreeColumnsOfInt8) {
  check_networks(30, kExact, [](Network& n) {
    Random& r = n.random;
    const Tensor x = n.input(kTfLiteInt8, random_image(r, 11, random_channels(r, 30)));
    const Window window = {{r.between(1, 5), r.between(1, 2)}, {3, r.between(1, 2)}};
    n.depthwise(x, window, random_activation(r), {.zero_point = 0});
    n.depthwise(x, {{3, 1, r.between(1, 9)}, {3, 1, r.between(1, 9)}}, {}, {.zero_point = 0});
  });
}

// Far beyond the range of int32, where the ways to round part.
TEST(Requantization, HugeValuesSaturate) {
  check_networks(4, kExact, [](Network& n) {
    const Tensor x = n.input(n.random.byte_type(), {1, 4, 9, 22});
    const float scale = n.random.pick({1e-7F, 1e-12F, 1e-30F});
    n.quantized(n.convolution(x, 27), scale, 3);
    n.quantized(n.depthwise(x, Window::square(3)), scale, 4);
  });
}

}  // namespace
}  // namespace twite::testing
