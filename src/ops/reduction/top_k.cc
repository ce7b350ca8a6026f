#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "ops/bounded_vector.h"
#include "ops/conversion/convert.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

// An integer that sorts as `value` does. NaN is the largest, which keeps the order total.
int64_t sort_key(float value) {
  if (std::isnan(value)) return std::numeric_limits<int64_t>::max();
  const int64_t magnitude = std::bit_cast<int32_t>(std::abs(value));
  return std::signbit(value) ? -magnitude : magnitude;
}

class TopK final : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const Tensor input = node.input(0);
    const TfLiteType index_type = node.output(1).type();
    TWITE_TRY(node.output(1).expect_type(kIndexTypes | TypeSet{kTfLiteInt16}, "the index output"));
    TWITE_REQUIRE(input.rank() >= 1, "the input must have at least one axis");
    Shape shape = input.shape();
    const int64_t length = shape.back();
    TWITE_ASSIGN(k_, node.input(1).to_integer("k"));
    TWITE_REQUIRE(k_ >= 0 && k_ <= length, "k is {}, but the rows have {} values", k_, length);
    TWITE_REQUIRE(length - 1 <= saturate(INFINITY, index_type),
                  "rows of {} values are too long for {} indices", length, index_type);
    keys_.resize(input.size() == 0 || k_ == 0 ? 0 : length);
    order_.resize(keys_.size());
    shape.back() = k_;
    TWITE_TRY(node.set_output(0, input.type(), shape));
    return node.set_output(1, index_type, shape);
  }

  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    const Tensor indices = node.output(1);
    const size_t width = type_bytes(input.type());
    const auto comes_first = [&](int64_t a, int64_t b) {
      return keys_[a] != keys_[b] ? keys_[a] > keys_[b] : a < b;
    };
    std::byte* row = input.bytes();
    for (int64_t first = 0, count = indices.size(); first < count; first += k_) {
      read_keys(input.type(), row);
      std::iota(order_.begin(), order_.end(), 0);
      std::partial_sort(order_.begin(), order_.begin() + k_, order_.end(), comes_first);
      for (int64_t i = 0; i < k_; ++i) {
        std::memcpy(node.output(0).bytes() + (first + i) * width, row + order_[i] * width, width);
      }
      convert(kTfLiteInt64, order_.data(), indices.type(),
              element_at(indices.bytes(), indices.type(), first), k_);
      row += keys_.size() * width;
    }
    return {};
  }

 private:
  void read_keys(TfLiteType type, std::byte* row) {
    const auto length = static_cast<int64_t>(keys_.size());
    if (kIntegerTypes.contains(type)) return convert(type, row, kTfLiteInt64, keys_.data(), length);
    Chunk values;
    for_chunks(length, [&](int64_t first, int64_t count) {
      convert(type, element_at(row, type, first), kTfLiteFloat32, values.data(), count);
      std::transform(values.data<float>(), values.data<float>() + count, &keys_[first], sort_key);
    });
  }

  int64_t k_ = 0;
  BoundedVector<int64_t> keys_;
  BoundedVector<int64_t> order_;
};

}  // namespace

extern const Operator kTopkV2 = {.create = real_valued<kMovesLevels<0>, TopK>,
                                 .inputs = 2,
                                 .outputs = 2,
                                 .types = kNarrowFloatTypes | kQuantized | kIndexTypes,
                                 .shape_inputs = {1},
                                 .note = "Equal values keep their order. NaN is the largest."};

}  // namespace twite::ops
