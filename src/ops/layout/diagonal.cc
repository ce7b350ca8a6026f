// Operators that write the diagonals of a batch of matrices.

#include <algorithm>

#include "ops/layout/copy_kernel.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

// The main diagonal of each matrix in the last two axes of `shape`.
View diagonals_of(const Shape& shape) {
  View view = View::dense(shape);
  const int columns = shape.rank() - 1;
  view.extents.erase(columns);
  view.strides.erase(columns);
  view.extents.back() = std::min(view.extents.back(), shape[columns]);
  view.strides.back() += 1;
  return view;
}

class MatrixDiag final : public CopyKernel {
  Status plan(const Node& node) override {
    const Shape input = node.input(0).shape();
    TWITE_REQUIRE(input.rank() >= 1, "the diagonal must not be a scalar");
    Shape shape = input;
    shape.push_back(input.back());
    TWITE_TRY(add_output(node, node.input(0).type(), shape));
    // The form that TensorFlow's converter writes keeps the result that LiteRT gives for it.
    if (node.output().type() == kTfLiteInt8 && has_scale(node.output())) ignore_zero_point();
    add_fill(kZero, View::dense(shape));
    add_copy(0, View::dense(input), diagonals_of(shape));
    return {};
  }
};

class MatrixSetDiag final : public CopyKernel {
  Status plan(const Node& node) override {
    const Shape shape = node.input(0).shape();
    TWITE_REQUIRE(shape.rank() >= 2, "the input must hold matrices, but has shape {}", shape);
    const View diagonals = diagonals_of(shape);
    const Tensor values = node.input(1);
    TWITE_TRY(values.expect_type({node.input(0).type()}, "the diagonal"));
    TWITE_REQUIRE(values.size() == diagonals.extents.size(),
                  "the diagonal must have shape {}, but has {}", diagonals.extents, values.shape());
    TWITE_TRY(add_output(node, values.type(), shape));
    add_copy(0, View::dense(shape), View::dense(shape));
    add_copy(1, View::dense(diagonals.extents), diagonals);
    return {};
  }
};

}  // namespace

extern const Operator kMatrixDiag = {
    .create = real_valued<kMovesLevels<0>, MatrixDiag>,
    .elements = Elements::kCopied,
    .types = kCellTypes,
    .note =
        "If the input and the output are int8 with the same quantization, level 0 lies off the "
        "diagonal, as in LiteRT, and not the zero point."};
extern const Operator kMatrixSetDiag = {.create = real_valued<kMovesLevels<0, 1>, MatrixSetDiag>,
                                        .inputs = 2,
                                        .elements = Elements::kCopied,
                                        .types = kCellTypes};

}  // namespace twite::ops
