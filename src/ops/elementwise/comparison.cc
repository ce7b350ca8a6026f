// The six comparisons.

#include <cmath>
#include <functional>
#include <string_view>

#include "ops/elementwise/binary.h"
#include "ops/real_valued.h"
#include "tensorflow/lite/string_util.h"

namespace twite::ops {
namespace {

// Level 5 at scale 2/255 and level 2 at scale 5/255 stand for the same number, but their scales and
// products are rounded apart. Each of those four roundings is at most 2^-24 of the value, while
// neighbouring levels differ by at least 2^-16 of it.
constexpr float kRoundingError = 0x1p-21F;

std::string_view string_at(Tensor tensor, int64_t index) {
  const tflite::StringRef string = tflite::GetString(&tensor.raw(), static_cast<int>(index));
  return {string.str, string.len};
}

class Comparison final : public Binary {
 public:
  using Binary::Binary;

  Status prepare(const Node& node) override {
    TWITE_TRY(prepare_shapes(node, kTfLiteBool));
    compares_levels_ = holds_levels(node.input(0)) || holds_levels(node.input(1));
    return prepare_decoders(node, compares_levels_);
  }

  Status eval(const Node& node) override {
    if (node.input(0).type() != kTfLiteString) return Binary::eval(node);
    for (bool& result : node.output().values<bool>()) {
      const int64_t order = string_at(node.input(0), cursor(0).take(1).offset)
                                .compare(string_at(node.input(1), cursor(1).take(1).offset));
      const int64_t zero = 0;
      apply(&order, &zero, 1, &result);
    }
    return {};
  }

 private:
  Status combine(const void* a, const void* b, int64_t count, void* out) const override {
    Chunk snapped;
    if (compares_levels_) {
      const auto snap = [](float left, float right) {
        return std::abs(left - right) <= kRoundingError * std::abs(left) ? left : right;
      };
      map(snapped.data<float>(), count, snap, static_cast<const float*>(a),
          static_cast<const float*>(b));
      b = snapped.data();
    }
    apply(a, b, count, out);
    return {};
  }

  bool compares_levels_ = false;
};

constexpr ValueRule kCompares = {
    .is_native = has_scale_per_tensor, .inputs = {0, 1}, .outputs = 0, .takes_integers = true};

template <class Function>
constexpr Operator comparison(TypeSet further_types = {}) {
  return {.create = real_valued<kCompares, Comparison,
                                &kLoops<Function, float, double, int32_t, int64_t, uint64_t>>,
          .inputs = 2,
          .types = kFloatTypes | kIntegerTypes | further_types};
}

constexpr TypeSet kUnordered = {kTfLiteBool, kTfLiteString};

}  // namespace

extern const Operator kEqual = comparison<std::equal_to<>>(kUnordered);
extern const Operator kNotEqual = comparison<std::not_equal_to<>>(kUnordered);
extern const Operator kLess = comparison<std::less<>>();
extern const Operator kLessEqual = comparison<std::less_equal<>>();
extern const Operator kGreater = comparison<std::greater<>>();
extern const Operator kGreaterEqual = comparison<std::greater_equal<>>();

}  // namespace twite::ops
