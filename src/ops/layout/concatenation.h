#pragma once

#include <vector>

#include "ops/layout/copy_kernel.h"
#include "ops/quantization.h"

namespace twite::ops {

// The kernel of CONCATENATION and PACK: the inputs lie one after another along an axis of the
// output. The accessors are valid after `prepare`.
class Concatenation : public CopyKernel {
 public:
  Status eval(const Node& node) final;

  // An axis of the output.
  int axis() const { return axis_; }
  // Whether the inputs lack that axis, and so each take one position of it. That holds for PACK and
  // for scalars.
  bool adds_axis() const { return adds_axis_; }
  // Whether `input` is quantized otherwise than `output`. Each of its values `x` then becomes
  // `rounding_into(output)(quantization_of(input).to_real(x))`.
  static bool requantizes(Tensor input, Tensor output);

 protected:
  Status join(const Node& node, int axis, bool adds_axis);

 private:
  // A part of each row of the output that arrives with an input's quantization.
  struct Foreign {
    int64_t first;
    int64_t count;
    Quantization quantization;
  };

  Shape part_shape(Tensor input) const;
  Result<Shape> joined_shape(const Node& node) const;

  int axis_ = 0;
  bool adds_axis_ = false;
  int64_t row_size_ = 0;
  std::vector<Foreign> foreign_;
  Rounding rounding_;
};

}  // namespace twite::ops
