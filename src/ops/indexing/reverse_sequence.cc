#include "base/arrays/strided_copy.h"
#include "ops/layout/checks.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

class ReverseSequence final : public Kernel {
  Status prepare(const Node& node) override {
    const auto& params = node.params<TfLiteReverseSequenceParams>();
    const Tensor input = node.input(0);
    TWITE_ASSIGN(const Shape axes, distinct_axes({params.batch_dim, params.seq_dim}, input.rank(),
                                                 "the pair of batch_dim and seq_dim"));
    const auto batch_axis = static_cast<int>(axes[0]);
    const auto time_axis = static_cast<int>(axes[1]);
    batches_ = input.dim(batch_axis);
    steps_ = input.dim(time_axis);
    TWITE_TRY(node.input(1).expect_type(kIndexTypes, "the list of lengths"));
    TWITE_TRY(node.input(1).expect_shape({batches_}, "the list of lengths"));

    const auto width = static_cast<int64_t>(type_bytes(input.type()));
    const View step = View::dense(input.shape()).narrow(batch_axis, 0, 1).narrow(time_axis, 0, 1);
    batch_bytes_ = step.strides[batch_axis] * width;
    step_bytes_ = step.strides[time_axis] * width;
    copy_step_ = StridedCopy(width, step, step);
    return node.set_output(0, input.type(), input.shape());
  }

  Status eval(const Node& node) override {
    for (int64_t batch = 0; batch < batches_; ++batch) {
      const int64_t length = node.input(1).index_at(batch);
      TWITE_REQUIRE(length >= 0 && length <= steps_,
                    "length {} is out of range for sequences of {} steps", length, steps_);
      const std::byte* from = node.input(0).bytes() + batch * batch_bytes_;
      std::byte* to = node.output().bytes() + batch * batch_bytes_;
      for (int64_t step = 0; step < steps_; ++step) {
        const int64_t source = step < length ? length - 1 - step : step;
        copy_step_(from + source * step_bytes_, to + step * step_bytes_);
      }
    }
    return {};
  }

  int64_t batches_ = 0;
  int64_t steps_ = 0;
  int64_t batch_bytes_ = 0;
  int64_t step_bytes_ = 0;
  StridedCopy copy_step_;
};

}  // namespace

extern const Operator kReverseSequence = {.create = real_valued<kMovesLevels<0>, ReverseSequence>,
                                          .inputs = 2,
                                          .elements = Elements::kCopied,
                                          .types = kWholeByteTypes};

}  // namespace twite::ops
