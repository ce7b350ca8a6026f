#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/custom_options.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

// The orthonormal Walsh-Hadamard transform of each run of `hadamard_size` values. Like LiteRT, it
// ignores the option `random_binary_vector`.
class HadamardRotation : public Kernel {
 public:
  Status prepare(const Node& node) override {
    TWITE_ASSIGN(const OptionMap options, OptionMap::of(node));
    size_ = options.integer("hadamard_size");
    TWITE_REQUIRE(size_ > 0 && std::has_single_bit(static_cast<uint64_t>(size_)),
                  "hadamard_size is {}, which is no power of two", size_);
    const Shape shape = node.input(0).shape();
    TWITE_REQUIRE(shape.rank() > 0 && shape.back() % size_ == 0,
                  "the input has shape {}, whose rows do not divide into runs of {}", shape, size_);
    return node.set_output(0, kTfLiteFloat32, shape);
  }

  Status eval(const Node& node) override {
    const std::span<const float> input = node.input(0).values<const float>();
    const float scale = 1 / std::sqrt(static_cast<float>(size_));
    auto* values = node.output().data<float>();
    std::transform(input.begin(), input.end(), values, [&](float x) { return x * scale; });
    for (const float* end = values + input.size(); values != end; values += size_) {
      transform(values);
    }
    return {};
  }

 private:
  void transform(float* values) const {
    for (int64_t half = 1; half < size_; half *= 2) {
      for (int64_t first = 0; first < size_; first += 2 * half) {
        for (int64_t i = first; i < first + half; ++i) {
          const float difference = values[i] - values[i + half];
          values[i] += values[i + half];
          values[i + half] = difference;
        }
      }
    }
  }

  int64_t size_ = 1;
};

}  // namespace

extern const Operator kHadamardRotation = {
    .create = real_valued<kNeedsNumbers<0>, HadamardRotation>, .types = kFloat32};

}  // namespace twite::ops
