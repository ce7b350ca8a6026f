#pragma once

#include <vector>

#include "ops/layout/copy_kernel.h"

namespace twite::ops {

// A kernel each of whose outputs holds a View of one input, in row-major order. The view's extents
// have as many elements as the output, but need not have its rank.
class ViewKernel : public CopyKernel {
 public:
  explicit ViewKernel(int data_input = 0) : data_input_(data_input) {}

  Status prepare(const Node& node) final {
    views_.clear();
    return CopyKernel::prepare(node);
  }

  int data_input() const { return data_input_; }
  // Valid after `prepare`.
  const View& view(int output) const { return views_[output]; }

 protected:
  // Adds the next output.
  Status add_view(const Node& node, const Shape& shape, const View& view);

 private:
  int data_input_;
  std::vector<View> views_;
};

}  // namespace twite::ops
