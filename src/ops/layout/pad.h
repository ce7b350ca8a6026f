#pragma once

#include "ops/layout/copy_kernel.h"
#include "ops/layout/margins.h"

namespace twite::ops {

// The kernel of PAD and PADV2. The accessors are valid after `prepare`.
class Pad final : public CopyKernel {
 public:
  // The amounts along each axis.
  const Shape& before() const { return margins_.before; }
  const Shape& after() const { return margins_.after; }

  // The bytes of the element that fills the margins, or null if they come from an input that is not
  // constant. For kWholeByteTypes only.
  const std::byte* fill_value(const Node& node) const {
    const Tensor value = node.input(2);
    return !value ? zero() : value.is_constant() ? value.bytes() : nullptr;
  }

 private:
  Status plan(const Node& node) override;

  Margins margins_;
};

}  // namespace twite::ops
