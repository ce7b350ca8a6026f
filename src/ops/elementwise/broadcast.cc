#include "ops/elementwise/broadcast.h"

#include "ops/dispatch.h"

namespace twite::ops {

BroadcastCursor::BroadcastCursor(const Shape& from, const Shape& to) {
  const Shape strides = broadcast_strides(from, to);
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (to[axis] == 1) continue;
    if (extents_.rank() > 0 && (strides_.back() == 0) == (strides[axis] == 0)) {
      extents_.back() *= to[axis];
      strides_.back() = strides[axis];
    } else {
      extents_.push_back(to[axis]);
      strides_.push_back(strides[axis]);
    }
  }
  if (extents_.rank() == 0) return;
  row_length_ = extents_.back();
  repeats_ = strides_.back() == 0;
  extents_.erase(extents_.rank() - 1);
  index_ = Shape::filled(extents_.rank(), 0);
}

void BroadcastCursor::rewind() {
  for (int axis = 0; axis < index_.rank(); ++axis) index_[axis] = 0;
  row_offset_ = column_ = 0;
}

void BroadcastCursor::next_row() {
  column_ = 0;
  for (int axis = index_.rank() - 1; axis >= 0; --axis) {
    row_offset_ += strides_[axis];
    if (++index_[axis] < extents_[axis]) return;
    row_offset_ -= strides_[axis] * extents_[axis];
    index_[axis] = 0;
  }
}

BroadcastCursor::Run BroadcastCursor::take(int64_t most) {
  const Run run{row_offset_ + (repeats_ ? 0 : column_), std::min(most, row_length_ - column_)};
  column_ += run.length;
  if (column_ == row_length_) next_row();
  return run;
}

const void* BroadcastCursor::read(Tensor tensor, int64_t count, Chunk& buffer) {
  const size_t width = type_bytes(tensor.type());
  if (!repeats_ && count <= row_length_ - column_) {
    return tensor.bytes() + take(count).offset * width;
  }
  for_width(width, [&]<class T>() {
    const T* elements = tensor.data<T>();
    for (T *out = buffer.data<T>(), *end = out + count; out != end;) {
      const Run run = take(end - out);
      out = repeats_ ? std::fill_n(out, run.length, T{elements[run.offset]})
                     : std::copy_n(elements + run.offset, run.length, out);
    }
  });
  return buffer.data();
}

}  // namespace twite::ops
