#pragma once

#include <cstdint>

#include "ops/operator.h"

namespace twite::ops {

// The kernel of MEAN, SUM and the REDUCE_ operators, with what its `prepare` found.
class Reduce : public Kernel {
 public:
  // `axis` is one of the input's, and not negative.
  bool reduces(int axis) const { return (axes_ >> axis & 1) != 0; }
  // How many values each result is made from.
  int64_t count() const { return count_; }

 protected:
  // Reads the axes and sets the output. Returns the input's shape with ones at those axes.
  Result<Shape> prepare_output(const Node& node);

 private:
  uint32_t axes_ = 0;
  int64_t count_ = 1;
};

}  // namespace twite::ops
