// Operators that report where certain values are.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <vector>

#include "base/memory_budget.h"
#include "ops/conversion/convert.h"
#include "ops/dispatch.h"
#include "ops/layout/cells.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

constexpr TypeSet kSearchable = kIntegerTypes | kFloatTypes | TypeSet{kTfLiteBool};

// Gives each element a key that is zero for zero, and equal for equal numbers.
class Keys {
 public:
  explicit Keys(Tensor tensor) : bytes_(tensor.bytes()), width_(type_bytes(tensor.type())) {
    if (kFloatTypes.contains(tensor.type())) negative_zero_ = uint64_t{1} << (8 * width_ - 1);
  }

  uint64_t operator[](int64_t index) const {
    const uint64_t bits = width_ == 1   ? at<uint8_t>(index)
                          : width_ == 2 ? at<uint16_t>(index)
                          : width_ == 4 ? at<uint32_t>(index)
                                        : at<uint64_t>(index);
    return bits == negative_zero_ ? 0 : bits;
  }

 private:
  template <class T>
  uint64_t at(int64_t index) const {
    T value;
    std::memcpy(&value, bytes_ + index * sizeof(T), sizeof(T));
    return value;
  }

  const std::byte* bytes_;
  size_t width_;
  uint64_t negative_zero_ = 0;
};

bool is_nan(Tensor tensor, int64_t index) {
  if (!kFloatTypes.contains(tensor.type())) return false;
  double value = 0;
  convert(tensor.type(), element_at(tensor.bytes(), tensor.type(), index), kTfLiteFloat64, &value,
          1);
  return std::isnan(value);
}

class Where final : public Kernel {
  Status prepare(const Node& node) override {
    const Tensor condition = node.input(0);
    const Keys keys(condition);
    int64_t count = 0;
    for (int64_t i = condition.size() - 1; i >= 0; --i) count += keys[i] != 0 ? 1 : 0;
    return node.set_output(0, kTfLiteInt64, {count, condition.rank()});
  }

  Status eval(const Node& node) override {
    const Keys keys(node.input(0));
    const Shape shape = node.input(0).shape();
    auto* output = node.output().data<int64_t>();
    Shape position = Shape::filled(shape.rank(), 0);
    int64_t i = 0;
    do {
      if (keys[i++] != 0) output = std::copy(position.begin(), position.end(), output);
    } while (advance(position, shape));
    return {};
  }
};

class Unique final : public Kernel {
  Status prepare(const Node& node) override {
    TWITE_TRY(node.input(0).expect_rank(1, "the input"));
    const bool is_wide = node.params<TfLiteUniqueParams>().index_out_type == kTfLiteInt64;
    node.output(0).raw().type = node.input(0).type();
    return node.set_output(1, is_wide ? kTfLiteInt64 : kTfLiteInt32, node.input(0).shape());
  }

  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    const Tensor indices = node.output(1);
    const Keys keys(input);
    // A tree, because a model could make all its values collide in a hash table.
    std::map<uint64_t, int> seen;
    constexpr size_t kBytesPerEntry = 64;
    std::vector<int> firsts;
    for (int i = 0; i < input.dim(0); ++i) {
      const auto next = static_cast<int>(firsts.size());
      const int index = is_nan(input, i) ? next : seen.try_emplace(keys[i], next).first->second;
      if (index == next) {
        require_possible(seen.size() * kBytesPerEntry);
        firsts.push_back(i);
      }

      for_type<int32_t, int64_t>(indices.type(), [&]<class T>() { indices.data<T>()[i] = index; });
    }
    TWITE_TRY(node.set_output(0, input.type(), {std::ssize(firsts)}));
    const size_t width = type_bytes(input.type());
    for (size_t i = 0; i < firsts.size(); ++i) {
      copy_cells(input, firsts[i], 1, node.output(0).bytes() + i * width);
    }
    return {};
  }
};

constexpr ValueRule kFindsNonZeros = {
    .is_native = has_no_scales, .outputs = 0, .sizes_by_values = true};

}  // namespace

extern const Operator kWhere = {
    .create = real_valued<kFindsNonZeros, Where>, .types = kSearchable, .shape_inputs = {0}};
extern const Operator kUnique = {
    .create = real_valued<kMovesLevels<0>, Unique>,
    .outputs = 2,
    .types = kSearchable,
    .behaviour = Behaviour::kSizedByEval,
    .note = "Values keep the order of their first appearance. No NaN equals another."};

}  // namespace twite::ops
