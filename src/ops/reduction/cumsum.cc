#include "ops/dispatch.h"
#include "ops/elementwise/functions.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

// Accumulates `rows` rows of `width` values each.
template <class T>
void scan(const T* in, int64_t rows, int64_t width, TfLiteCumsumParams params, T* out) {
  const int64_t step = params.reverse ? -width : width;
  const int64_t lag = params.exclusive ? step : 0;
  int64_t at = params.reverse ? (rows - 1) * width : 0;
  for (int64_t i = at; i < at + width; ++i) out[i] = params.exclusive ? 0 : in[i];
  for (int64_t row = 1; row < rows; ++row) {
    at += step;
    for (int64_t i = at; i < at + width; ++i) out[i] = Add{}(out[i - step], in[i - lag]);
  }
}

class Cumsum final : public Kernel {
 public:
  Status prepare(const Node& node) override {
    return node.set_output(0, node.input(0).type(), node.input(0).shape());
  }

  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    const Shape shape = input.shape();
    TWITE_ASSIGN(const int64_t given, node.input(1).to_integer("the axis"));
    TWITE_ASSIGN(const int axis, resolve_axis(given, shape.rank()));
    const int64_t width = shape.size(axis + 1, shape.rank());
    for_type<float, double, int32_t, int64_t>(input.type(), [&]<class T>() {
      for (int64_t first = 0, count = shape.size(); first < count; first += shape[axis] * width) {
        scan(input.data<T>() + first, shape[axis], width, node.params<TfLiteCumsumParams>(),
             node.output().data<T>() + first);
      }
    });
    return {};
  }
};

}  // namespace

extern const Operator kCumsum = {.create = real_valued<kNeedsNumbers<0>, Cumsum>,
                                 .inputs = 2,
                                 .types = kFloat32 | kIndexTypes | TypeSet{kTfLiteFloat64}};

}  // namespace twite::ops
