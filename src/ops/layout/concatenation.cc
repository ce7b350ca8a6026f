#include "ops/layout/concatenation.h"

#include "ops/dispatch.h"
#include "ops/elementwise/fused.h"
#include "ops/real_valued.h"

namespace twite::ops {

bool Concatenation::requantizes(Tensor input, Tensor output) {
  const TfLiteQuantizationParams from = input.raw().params;
  const TfLiteQuantizationParams to = output.raw().params;
  return kQuantized.contains(output.type()) && from.scale != 0 && to.scale != 0 &&
         (from.scale != to.scale || from.zero_point != to.zero_point);
}

Shape Concatenation::part_shape(Tensor input) const {
  Shape shape = input.shape();
  if (adds_axis_) shape.insert(axis_, 1);
  return shape;
}

Result<Shape> Concatenation::joined_shape(const Node& node) const {
  const Tensor first = node.input(0);
  Shape shape = part_shape(first);
  for (int i = 1; i < node.input_count(); ++i) {
    const Tensor input = node.input(i);
    TWITE_REQUIRE(input.type() == first.type(), "input {} has type {}, but input 0 has {}", i,
                  input.type(), first.type());
    Shape grown = part_shape(input);
    shape[axis_] += grown[axis_];
    grown[axis_] = shape[axis_];
    TWITE_REQUIRE(grown == shape, "input {} of shape {} cannot join shape {} along axis {}", i,
                  input.shape(), first.shape(), axis_);
  }
  return shape;
}

Status Concatenation::join(const Node& node, int axis, bool adds_axis) {
  adds_axis_ = adds_axis;
  TWITE_ASSIGN(axis_, resolve_axis(axis, node.input(0).rank() + (adds_axis ? 1 : 0)));
  TWITE_ASSIGN(const Shape shape, joined_shape(node));
  TWITE_TRY(add_output(node, node.input(0).type(), shape));

  const int64_t inner = shape.size(axis_ + 1, shape.rank());
  const int64_t rows = shape.size(0, axis_);
  row_size_ = shape[axis_] * inner;
  foreign_.clear();
  int64_t first = 0;
  for (int i = 0; i < node.input_count(); ++i) {
    const Tensor input = node.input(i);
    const int64_t count = (adds_axis ? 1 : input.dim(axis_)) * inner;
    add_copy(i, View::dense({rows, count}), View::dense({rows, row_size_}).narrow(1, first, count));
    if (requantizes(input, node.output())) {
      TWITE_ASSIGN(const Quantization quantization, quantization_of(input, "an input"));
      TWITE_ASSIGN(rounding_, rounding_into(node.output()));
      if (count > 0) foreign_.push_back({first, count, quantization});
    }
    first += count;
  }
  return {};
}

Status Concatenation::eval(const Node& node) {
  TWITE_TRY(CopyKernel::eval(node));
  for (const Foreign part : foreign_) {
    for_type<int8_t, uint8_t, int16_t>(node.output().type(), [&]<class T>() {
      const std::span<T> output = node.output().values<T>();
      const Rounding rounding = rounding_;
      for (size_t row = 0; row < output.size(); row += row_size_) {
        for (T& value : output.subspan(row + part.first, part.count)) {
          value = static_cast<T>(rounding(part.quantization.to_real(value)));
        }
      }
    });
  }
  return {};
}

namespace {

class Concatenate final : public Concatenation {
  Status plan(const Node& node) override {
    const auto& params = node.params<TfLiteConcatenationParams>();

    return join(node, params.axis, node.input(0).rank() == 0);
  }
};

class Pack final : public Concatenation {
  Status plan(const Node& node) override {
    const auto& params = node.params<TfLitePackParams>();
    TWITE_REQUIRE(params.values_count == node.input_count(),
                  "values_count is {}, but the node has {} inputs", params.values_count,
                  node.input_count());
    return join(node, params.axis, true);
  }
};

bool joins_levels(const Node& node, const ValueRule& rule) {
  return shares_one_scale(node, rule) ||
         (has_scale(node.output()) && has_one_type_and_scale_per_tensor(node, rule));
}

constexpr ValueRule kPacks = {.is_native = joins_levels, .inputs = Positions::all()};
constexpr ValueRule kConcatenates = {.is_native = joins_levels,
                                     .inputs = Positions::all(),
                                     .activation = activation_in<TfLiteConcatenationParams>};

template <const ValueRule& Rule, class K>
constexpr Operator kJoining = {.create = real_valued<Rule, K>,
                               .inputs = {1, Arity::kAny},
                               .elements = Elements::kCopied,
                               .types = kCellTypes};

}  // namespace

extern const Operator kConcatenation = kJoining<kConcatenates, Concatenate>;
extern const Operator kPack = kJoining<kPacks, Pack>;

}  // namespace twite::ops
