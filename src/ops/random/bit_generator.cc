#include <algorithm>
#include <cstring>

#include "ops/operator.h"
#include "ops/random/generators.h"

namespace twite::ops {
namespace {

// Fills `output` with the blocks from `counter` on, and returns the first counter left unused.
template <class Generate>
uint64_t fill(Tensor output, uint64_t counter, Generate generate) {
  const size_t bytes = output.size() * type_bytes(output.type());
  for (size_t done = 0; done < bytes;) {
    const auto block = generate(counter++);
    const size_t length = std::min(sizeof(block), bytes - done);
    std::memcpy(output.bytes() + done, block.data(), length);
    done += length;
  }
  return counter;
}

// The state is a key and a counter. Philox may have a third entry, the counter's high half.
class RngBitGenerator final : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const TfLiteRngAlgorithm algorithm =
        node.params<TfLiteStablehloRngBitGeneratorParams>().algorithm;
    uses_threefry_ = algorithm == kTfLiteRngAlgorithmThreefry;
    TWITE_REQUIRE(uses_threefry_ || algorithm == kTfLiteRngAlgorithmPhilox ||
                      algorithm == kTfLiteRngAlgorithmDefault,
                  "the algorithm is unknown");
    const Shape state = node.input(0).shape();
    TWITE_REQUIRE(state == Shape{2} || (state == Shape{3} && !uses_threefry_),
                  "the state has shape {}, but needs 2 entries, or 3 for Philox", state);
    const Tensor bits = node.output(1);
    TWITE_TRY(bits.expect_type(kIndexTypes | TypeSet{kTfLiteUInt32, kTfLiteUInt64}, "the output"));
    TWITE_TRY(node.set_output(0, kTfLiteUInt64, state));
    return node.set_output(1, bits.type(), bits.shape());
  }

  Status eval(const Node& node) override {
    const std::span<const uint64_t> state = node.input(0).values<const uint64_t>();
    const uint64_t key = state[0];
    const uint64_t high = state.size() == 3 ? state[2] : key;
    const auto threefry_block = [&](uint64_t counter) { return threefry(key, counter); };
    const auto philox_block = [&](uint64_t counter) { return philox(key, counter, high); };
    uint64_t* next = node.output(0).data<uint64_t>();
    std::copy(state.begin(), state.end(), next);
    next[1] = uses_threefry_ ? fill(node.output(1), state[1], threefry_block)
                             : fill(node.output(1), state[1], philox_block);
    return {};
  }

 private:
  bool uses_threefry_ = false;
};

}  // namespace

extern const Operator kStablehloRngBitGenerator = {
    .create = make<RngBitGenerator>,
    .outputs = 2,
    .types = {kTfLiteUInt64},
    .note = "Philox and ThreeFry, into 32-bit or 64-bit integers."};

}  // namespace twite::ops
