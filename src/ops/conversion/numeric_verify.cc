// The probe that the converter's quantization debugger puts after each quantized tensor.

#include <cmath>

#include "ops/conversion/dequantize.h"
#include "ops/custom_options.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

// A smaller tolerance, in steps of the quantization, only asks for the differences.
constexpr float kLeastEnforcedTolerance = 0.1F;

class NumericVerify final : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const Tensor input = node.input(0);
    const Tensor reference = node.input(1);
    TWITE_ASSIGN(reader_, Dequantizer::of(node, input, "the input"));
    TWITE_TRY(reference.expect_type(kFloat32, "the reference"));
    TWITE_REQUIRE(reference.size() == input.size(), "the reference has shape {}, but the input {}",
                  reference.shape(), input.shape());
    TWITE_ASSIGN(const OptionMap options, OptionMap::of(node));
    const float tolerance = options.real("tolerance");
    const bool enforces = options.flag("log_if_failed") && tolerance >= kLeastEnforcedTolerance;
    limit_ = enforces ? tolerance * input.raw().params.scale : INFINITY;
    return node.set_output(0, kTfLiteFloat32, input.shape());
  }

  Status eval(const Node& node) override {
    const int64_t count = node.output().size();
    const float* reference = node.input(1).data<float>();
    float* out = node.output().data<float>();
    reader_.read(node, node.input(0), 0, count, out);
    for (int64_t i = 0; i < count; ++i) {
      const float value = out[i];
      out[i] -= reference[i];
      TWITE_REQUIRE(!(std::abs(out[i]) > limit_),
                    "element {} is {}, which is further than {} from the reference {}", i, value,
                    limit_, reference[i]);
    }
    return {};
  }

 private:
  Dequantizer reader_;
  float limit_ = 0;
};

}  // namespace

extern const Operator kNumericVerify = {
    .create = make<NumericVerify>,
    .inputs = 2,
    .types = kRealValuedTypes,
    .note = "Gives the differences from the reference, and logs no statistics."};

}  // namespace twite::ops
