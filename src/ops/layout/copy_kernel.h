#pragma once

#include <array>
#include <vector>

#include "base/arrays/strided_copy.h"
#include "ops/layout/cells.h"
#include "ops/operator.h"

namespace twite::ops {

// Node::set_output for any of kCellTypes. Only a tensor declared for strings can grow to hold them.
Status set_moved_output(const Node& node, int position, TfLiteType type, const Shape& shape);

// A kernel whose outputs are put together by strided copies, all known while preparing. A subclass
// only lists them, and then works for each of kCellTypes.
class CopyKernel : public Kernel {
 public:
  Status prepare(const Node& node) override;
  Status eval(const Node& node) override;

 protected:
  // Sources of a copy, beside the positions of the inputs.
  static constexpr int kZero = -1;    // One element that stands for the real number zero.
  static constexpr int kOutput = -2;  // What earlier copies wrote to the same output.

  // Adds each output in turn, followed by its copies.
  virtual Status plan(const Node& node) = 0;

  Status add_output(const Node& node, TfLiteType type, const Shape& shape);
  // Copies to the latest output from a source of the same type.
  void add_copy(int source, const View& from, const View& to);
  // Repeats the first element of `source`.
  void add_fill(int source, const View& to) { add_copy(source, View::repeated(to.extents), to); }

  // The cell of kZero for the latest output.
  const std::byte* zero() const { return zero_.data(); }
  // Makes that cell all zero bytes, whatever the output's zero point.
  void ignore_zero_point() { zero_ = {}; }

 private:
  struct Step {
    int output;
    int source;
    StridedCopy copy;
  };

  std::vector<Step> steps_;
  int outputs_ = 0;
  size_t cell_bytes_ = 0;
  std::array<std::byte, kMaxCellBytes> zero_{};
  Cells input_cells_;
  Cells output_cells_;
};

}  // namespace twite::ops
