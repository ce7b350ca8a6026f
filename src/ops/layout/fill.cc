// Operators that make an array from a few numbers.

#include <cmath>
#include <limits>

#include "ops/conversion/quantizer.h"
#include "ops/dispatch.h"
#include "ops/layout/checks.h"
#include "ops/layout/copy_kernel.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

class Fill final : public CopyKernel {
  Status plan(const Node& node) override {
    TWITE_ASSIGN(const Shape shape, node.input(0).to_list("the shape"));
    const Tensor value = node.input(1);
    TWITE_TRY(expect_element(value, value.type(), "the value"));
    TWITE_TRY(add_output(node, value.type(), shape));
    add_fill(1, View::dense(shape));
    return {};
  }
};

class ZerosLike final : public CopyKernel {
  Status plan(const Node& node) override {
    const Shape shape = node.input(0).shape();
    const Tensor output = node.output();
    TWITE_TRY(add_output(node, (has_scale(output) ? output : node.input(0)).type(), shape));
    add_fill(kZero, View::dense(shape));
    writer_.reset();
    if (!has_scale(output) || has_one_scale(output)) return {};
    TWITE_ASSIGN(writer_, Quantizer::of(node, output, "the output"));
    return {};
  }

  Status eval(const Node& node) override {
    if (!writer_) return CopyKernel::eval(node);
    static constexpr std::array<float, kChunkLength> kZeros{};
    for_chunks(node.output().size(), [&](int64_t first, int64_t length) {
      writer_->write(node, kZeros.data(), first, length, node.output());
    });
    return {};
  }

  std::optional<Quantizer> writer_;  // For an output with several zero points.
};

constexpr int kMaxLength = std::numeric_limits<int>::max();

// Integers are subtracted and divided as unsigned numbers, which cannot overflow.
template <class T>
Result<int64_t> range_length(T start, T limit, T delta) {
  TWITE_REQUIRE(delta > 0 ? start <= limit : delta < 0 && start >= limit,
                "steps of {} do not lead from {} to {}", delta, start, limit);
  double length = 0;
  if constexpr (std::is_integral_v<T>) {
    const uint64_t ahead = static_cast<uint64_t>(limit) - static_cast<uint64_t>(start);
    const uint64_t distance = delta > 0 ? ahead : -ahead;
    const uint64_t step = delta > 0 ? delta : -static_cast<uint64_t>(delta);
    const uint64_t steps = distance == 0 ? 0 : (distance - 1) / step + 1;
    length = static_cast<double>(steps);
  } else {
    length = std::ceil(std::abs((limit - start) / delta));
  }
  TWITE_REQUIRE(length <= kMaxLength, "the range from {} to {} in steps of {} is too long", start,
                limit, delta);
  return static_cast<int64_t>(length);
}

class Range final : public Kernel {
  Status prepare(const Node& node) override {
    const TfLiteType type = node.input(0).type();
    for (int i = 0; i < 3; ++i) {
      TWITE_REQUIRE(node.input(i).type() == type && node.input(i).size() == 1,
                    "start, limit and delta must each be one number of type {}", type);
    }
    const auto value = [&](int position) { return *node.input(position).data<float>(); };
    const auto integer = [&](int position) { return node.input(position).index_at(0); };
    TWITE_ASSIGN(const int64_t length, type == kTfLiteFloat32
                                           ? range_length(value(0), value(1), value(2))
                                           : range_length(integer(0), integer(1), integer(2)));
    return node.set_output(0, type, {length});
  }

  Status eval(const Node& node) override {
    for_type<float, int32_t, int64_t>(node.output().type(), [&]<class T>() {
      const std::span<T> output = node.output().values<T>();
      const T delta = *node.input(2).data<T>();
      output[0] = *node.input(0).data<T>();
      for (size_t i = 1; i < output.size(); ++i) output[i] = output[i - 1] + delta;
    });
    return {};
  }
};

constexpr ValueRule kCounts = {.is_native = has_no_scales,
                               .inputs = {0, 1, 2},
                               .takes_integers = true,
                               .sizes_by_values = true};

}  // namespace

extern const Operator kFill = {.create = real_valued<kMovesLevels<1>, Fill>,
                               .inputs = 2,
                               .elements = Elements::kCopied,
                               .types = kCellTypes,
                               .typed_input = 1,
                               .shape_inputs = {0}};
extern const Operator kZerosLike = {
    .create = make<ZerosLike>, .types = kCellTypes, .behaviour = Behaviour::kReadsShapes};
extern const Operator kRange = {.create = real_valued<kCounts, Range>,
                                .inputs = 3,
                                .types = kFloat32 | kIndexTypes,
                                .shape_inputs = {0, 1, 2}};

}  // namespace twite::ops
