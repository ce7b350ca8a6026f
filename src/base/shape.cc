#include "base/shape.h"

#include <algorithm>
#include <limits>

#include "base/checked.h"

namespace twite {
namespace {

// Far beyond any memory, and low enough that sizes in bits and sums of sizes cannot overflow.
constexpr int64_t kMaxElements = int64_t{1} << 48;

}  // namespace

Shape::Shape(std::initializer_list<int64_t> dims) {
  for (const int64_t dim : dims) push_back(dim);
}

Shape::Shape(const int* dims, int rank) : rank_(std::clamp(rank, 0, kCapacity)) {
  std::copy_n(dims, rank_, dims_.begin());
}

Shape Shape::filled(int rank, int64_t value) {
  Shape shape;
  shape.rank_ = std::clamp(rank, 0, kCapacity);
  std::fill_n(shape.dims_.begin(), shape.rank_, value);
  return shape;
}

void Shape::push_back(int64_t dim) {
  if (rank_ < kCapacity) dims_[rank_++] = dim;
}

void Shape::append(const Shape& dims) {
  for (const int64_t dim : dims) push_back(dim);
}

void Shape::insert(int axis, int64_t dim) {
  if (rank_ == kCapacity) return;
  for (int i = rank_++; i > axis; --i) dims_[i] = dims_[i - 1];
  dims_[axis] = dim;
}

void Shape::erase(int axis) {
  --rank_;
  for (int i = axis; i < rank_; ++i) dims_[i] = dims_[i + 1];
}

Shape Shape::slice(int first, int last) const {
  Shape part;
  for (int axis = first; axis < last; ++axis) part.push_back(dims_[axis]);
  return part;
}

Shape Shape::extended(int rank) const {
  Shape wide = filled(rank - rank_, 1);
  wide.append(*this);
  return wide;
}

Shape Shape::strides() const {
  Shape strides = filled(rank_, 1);
  for (int axis = rank_ - 1; axis > 0; --axis) {
    strides[axis - 1] = (Checked(strides[axis]) * dims_[axis]).value();
  }
  return strides;
}

int64_t Shape::size(int first, int last) const {
  Checked size = 1;
  for (int axis = first; axis < last; ++axis) size = size * dims_[axis];
  return size.value();
}

Status Shape::validate() const {
  TWITE_SUPPORT_ONLY(rank_ <= kMaxRank,
                     "shape {} has more than the {} dimensions that are supported", *this,
                     kMaxRank);
  Checked span = 1;
  for (const int64_t dim : *this) {
    TWITE_REQUIRE(dim >= 0 && dim <= std::numeric_limits<int>::max(),
                  "shape {} has a dimension that is negative or too large", *this);
    span = span * std::max<int64_t>(dim, 1);
  }
  TWITE_REQUIRE_OR(span.within(0, kMaxElements),
                   exhausted("shape {} has too many elements", *this));
  return {};
}

bool operator==(const Shape& a, const Shape& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

Result<int> resolve_axis(int64_t axis, int rank) {
  TWITE_REQUIRE(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Result<Shape> broadcast(const Shape& a, const Shape& b) {
  Shape result = a.extended(b.rank());
  const Shape other = b.extended(a.rank());
  for (int axis = 0; axis < result.rank(); ++axis) {
    TWITE_REQUIRE(result[axis] == other[axis] || result[axis] == 1 || other[axis] == 1,
                  "shapes {} and {} cannot be broadcast together", a, b);
    if (result[axis] == 1) result[axis] = other[axis];
  }
  return result;
}

Shape broadcast_strides(const Shape& from, const Shape& to) {
  const Shape aligned = from.extended(to.rank());
  Shape strides = aligned.strides();
  for (int axis = 0; axis < aligned.rank(); ++axis) {
    if (aligned[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

}  // namespace twite
