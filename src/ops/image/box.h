#pragma once

#include <algorithm>

namespace twite::ops {

struct Box {
  float top;
  float left;
  float bottom;
  float right;

  float area() const { return (bottom - top) * (right - left); }
};

// A box in a queue whose greatest element is the best. The first of equal scores wins.
struct Candidate {
  float score = 0;
  int index = 0;

  bool operator<(const Candidate& other) const {
    return score != other.score ? score < other.score : index > other.index;
  }
};

// Zero if either has no area.
inline float intersection_over_union(const Box& a, const Box& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float common = std::max(height, 0.0F) * std::max(width, 0.0F);
  return common / (a.area() + b.area() - common);
}

}  // namespace twite::ops
