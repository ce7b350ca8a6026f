#pragma once

#include <cstdint>

#include "ops/conversion/convert.h"
#include "ops/tensor.h"

namespace twite::ops {

// Walks through a small array as if it had a larger shape, in the row-major order of the latter.
class BroadcastCursor {
 public:
  // Consecutive positions of the large shape, from element `offset` of the small array on.
  struct Run {
    int64_t offset;
    int64_t length;
  };

  BroadcastCursor() = default;
  BroadcastCursor(const Shape& from, const Shape& to);

  // Whether a run repeats one element. Otherwise it is contiguous.
  bool repeats() const { return repeats_; }

  void rewind();
  // The next run, cut off after `most` positions.
  Run take(int64_t most);
  // The next `count` elements of `tensor`, at most a chunk: in place if possible, else in `buffer`.
  const void* read(Tensor tensor, int64_t count, Chunk& buffer);

 private:
  void next_row();

  // Neighbouring axes that both repeat or both do not are merged. The last one is a row.
  Shape extents_;
  Shape strides_;
  int64_t row_length_ = 1;
  bool repeats_ = false;

  Shape index_;
  int64_t row_offset_ = 0;
  int64_t column_ = 0;
};

}  // namespace twite::ops
