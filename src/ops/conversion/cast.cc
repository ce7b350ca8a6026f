#include "ops/conversion/convert.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

// The output tensor's type decides. The options repeat it, and many files leave them out.
class Cast final : public Kernel {
 public:
  Status prepare(const Node& node) override {
    TWITE_TRY(node.output().expect_type(kNumberTypes, "the output"));
    return node.set_output(0, node.output().type(), node.input(0).shape());
  }

  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    const Tensor output = node.output();
    convert(input.type(), input.bytes(), output.type(), output.bytes(), output.size());
    return {};
  }
};

}  // namespace

extern const Operator kCast = {
    .create = real_valued<kNeedsNumbers<0>, Cast>,
    .types = kNumberTypes,
    .note =
        "To any of the same types. A float is truncated and saturates; an integer wraps. "
        "A tensor with a scale counts as the real numbers that it stands for."};

}  // namespace twite::ops
