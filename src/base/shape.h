#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "base/status.h"

namespace twite {

// The highest rank that the built-in operators accept.
inline constexpr int kMaxRank = 12;

// Dimensions, or anything else with one number for each axis, held without allocating. Entries are
// 64 bits wide so that a shape rule can multiply two dimensions and leave the range check to
// `validate`.
class Shape {
 public:
  // Room to split every axis in two. Entries beyond it are dropped, which `validate` then refuses.
  static constexpr int kCapacity = 2 * kMaxRank;

  Shape() = default;
  Shape(std::initializer_list<int64_t> dims);
  Shape(const int* dims, int rank);
  static Shape filled(int rank, int64_t value);

  int rank() const { return rank_; }
  int64_t operator[](int axis) const { return dims_[axis]; }
  int64_t& operator[](int axis) { return dims_[axis]; }
  int64_t back() const { return dims_[rank_ - 1]; }
  int64_t& back() { return dims_[rank_ - 1]; }
  const int64_t* begin() const { return dims_.data(); }
  const int64_t* end() const { return dims_.data() + rank_; }

  void push_back(int64_t dim);
  void append(const Shape& dims);
  void insert(int axis, int64_t dim);
  void erase(int axis);

  // The axes from `first` up to, but excluding, `last`.
  Shape slice(int first, int last) const;
  // With ones in front, up to `rank`.
  Shape extended(int rank) const;
  // The distance between neighbours along each axis of a row-major array, in elements.
  Shape strides() const;

  // The number of elements. It is exact for any part of a valid shape.
  int64_t size() const { return size(0, rank_); }
  int64_t size(int first, int last) const;

  // Fails for a rank over kMaxRank, a dimension that is no non-negative int, or dimensions whose
  // product is out of reach even with the zeros left out.
  Status validate() const;

  friend bool operator==(const Shape& a, const Shape& b);

 private:
  std::array<int64_t, kCapacity> dims_{};
  int rank_ = 0;
};

// Counts a negative axis from the end, and checks that the result is below `rank`.
Result<int> resolve_axis(int64_t axis, int rank);

// The shape that NumPy's rule gives to an elementwise combination.
Result<Shape> broadcast(const Shape& a, const Shape& b);

// Strides that read an array of shape `from` as if it had shape `to`: zero where it repeats.
Shape broadcast_strides(const Shape& from, const Shape& to);

// Steps `index` to the next position inside `extents`, in row-major order. Returns false, with
// `index` back at the origin, after the last.
inline bool advance(Shape& index, const Shape& extents) {
  for (int axis = extents.rank() - 1; axis >= 0; --axis) {
    if (++index[axis] < extents[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

// The distance of `index` from the origin.
inline int64_t offset_of(const Shape& index, const Shape& strides) {
  int64_t offset = 0;
  for (int axis = 0; axis < index.rank(); ++axis) offset += index[axis] * strides[axis];
  return offset;
}

}  // namespace twite
