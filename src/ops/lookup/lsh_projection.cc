#include <farmhash.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "ops/layout/checks.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

// Locality-sensitive hashing. Each seed of [functions, bits] gives one bit: the sign of the
// weighted sum of the fingerprints of the input's rows. The sparse form packs each function's bits
// into a number, in a range of its own.
class LshProjection : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const TfLiteLSHProjectionType type = node.params<TfLiteLSHProjectionParams>().type;
    TWITE_REQUIRE(type == kTfLiteLshProjectionSparse || type == kTfLiteLshProjectionDense,
                  "the projection must be SPARSE or DENSE");
    is_dense_ = type == kTfLiteLshProjectionDense;
    const Tensor seeds = node.input(0);
    const Tensor input = node.input(1);
    TWITE_TRY(seeds.expect_type(kFloat32, "the table of seeds"));
    TWITE_TRY(seeds.expect_rank(2, "the table of seeds"));
    TWITE_REQUIRE(seeds.dim(1) <= 32, "a hash has at most 32 bits, not {}", seeds.dim(1));
    TWITE_REQUIRE(input.rank() > 0 && input.size() > 0, "the input of shape {} has no rows to hash",
                  input.shape());
    if (const Tensor weights = node.input(2)) {
      TWITE_TRY(weights.expect_type(kFloat32, "the list of weights"));
      TWITE_TRY(weights.expect_shape({input.dim(0)}, "the list of weights"));
    }
    return node.set_output(0, kTfLiteInt32, {is_dense_ ? seeds.size() : seeds.dim(0)});
  }

  Status eval(const Node& node) override {
    TWITE_TRY(expect_strings_present(node.input(1), "the input"));
    const int bits = node.input(0).dim(1);
    const auto* seed = node.input(0).data<float>();
    auto* output = node.output().data<int32_t>();
    for (int function = 0; function < node.input(0).dim(0); ++function) {
      uint64_t signature = function;
      for (int i = 0; i < bits; ++i) {
        const int bit = sign_bit(node.input(1), node.input(2), *seed++);
        signature = signature << 1 | bit;
        if (is_dense_) *output++ = bit;
      }
      if (!is_dense_) *output++ = static_cast<int32_t>(signature);
    }
    return {};
  }

 private:
  // Strings have no rows of one size, so their whole buffer is cut into equal parts.
  int sign_bit(Tensor input, Tensor weights, float seed) {
    const size_t bytes =
        input.type() == kTfLiteString ? input.raw().bytes : input.size() * type_bytes(input.type());
    const size_t row_bytes = bytes / input.dim(0);
    key_.resize(sizeof seed + row_bytes);
    std::memcpy(key_.data(), &seed, sizeof seed);
    double score = 0;
    for (int row = 0; row < input.dim(0); ++row) {
      std::copy_n(input.data<char>() + row * row_bytes, row_bytes, key_.data() + sizeof seed);
      const auto fingerprint = static_cast<int64_t>(util::Fingerprint64(key_.data(), key_.size()));
      score += static_cast<double>(fingerprint) * (weights ? weights.data<float>()[row] : 1);
    }
    return score > 0 ? 1 : 0;
  }

  bool is_dense_ = false;
  std::vector<char> key_;
};

}  // namespace

extern const Operator kLshProjection = {.create = make<LshProjection>,
                                        .inputs = {2, 3},
                                        .elements = Elements::kFromBits,
                                        .types = kWholeByteTypes | TypeSet{kTfLiteString},
                                        .typed_input = 1};

}  // namespace twite::ops
