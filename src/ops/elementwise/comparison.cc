// The six comparisons.

#include <cmath>
#include <functional>
#include <string_view>

#include "ops/elementwise/binary.h"
#include "tensorflow/lite/string_util.h"

namespace twite::ops {
namespace {

// TensorFlow Lite compares 8-bit tensors after rounding their real values to this step, so that
// levels which stand for the same number are equal although their scales were rounded apart.
constexpr int kGridBits = 8;
constexpr float kGridStep = 1.0F / (1 << kGridBits);

// The grid point of each level, indexed by its byte. Like TensorFlow Lite, it rounds twice: after
// the scale's mantissa, and after its exponent.
std::array<float, 256> grid_points(TfLiteType type, Quantization quantization) {
  int exponent = 0;
  const double mantissa = std::frexp(quantization.scale, &exponent);
  std::array<float, 256> points;
  for (int byte = 0; byte < 256; ++byte) {
    const int level = level_of(type, byte);
    const double scaled = (level - quantization.zero_point) * (1 << kGridBits) * mantissa;
    points[byte] = static_cast<float>(std::round(std::ldexp(std::floor(scaled + 0.5), exponent)));
  }
  return points;
}

std::string_view string_at(Tensor tensor, int64_t index) {
  const tflite::StringRef string = tflite::GetString(&tensor.raw(), static_cast<int>(index));
  return {string.str, string.len};
}

class Comparison final : public Binary {
 public:
  using Binary::Binary;

  Status prepare(const Node& node) override {
    TWITE_TRY(prepare_shapes(node, kTfLiteBool));
    const Tensor a = node.input(0);
    const Tensor b = node.input(1);
    if (!holds_levels(a) && !holds_levels(b)) return prepare_decoders(node, false);
    TWITE_ASSIGN(const Quantization of_a, quantization_of(a, "the first input"));
    TWITE_ASSIGN(const Quantization of_b, quantization_of(b, "the second input"));
    // A grid that is coarser than both tensors would confuse different numbers.
    const bool grid_suits = std::max(of_a.scale, of_b.scale) >= kGridStep;
    if (!grid_suits || !kQuantized8.contains(a.type()) || a.type() != b.type()) {
      return prepare_decoders(node, true);
    }
    grids_ = {grid_points(a.type(), of_a), grid_points(b.type(), of_b)};
    return prepare_decoders(node, false);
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
    if (grids_.empty()) {
      apply(a, b, count, out);
      return {};
    }
    Chunk chunk;
    auto* order = chunk.data<int64_t>();
    for (int64_t i = 0; i < count; ++i) {
      const float left = grids_[0][static_cast<const int64_t*>(a)[i] & 0xFF];
      const float right = grids_[1][static_cast<const int64_t*>(b)[i] & 0xFF];
      order[i] = int{left > right} - int{left < right};
    }
    static constexpr std::array<int64_t, kChunkLength> kZeros{};
    apply(order, kZeros.data(), count, out);
    return {};
  }

  std::vector<std::array<float, 256>> grids_;
};

template <class Function>
constexpr Operator comparison(TypeSet further_types = {}) {
  return {.create = make<Comparison, &kLoops<Function, float, double, int32_t, int64_t, uint64_t>>,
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
