#pragma once

// Placement lays values inside one another, so that copies vanish: a reshape or a slice reads its
// input where it lies, the inputs of a concatenation are written straight into it, and a chain
// works in place.
//
// It relies on steps that take any stride from one pixel to the next. With floats,
//
//   a = conv(x), 16 channels      c = concat(a, b)
//   b = conv(x), 8 channels       d = c[..., 4:12]
//
// only `c` owns memory, and neither the concatenation nor the slice gets a step:
//
//   value   root   offset   stride
//   c       c      0        96
//   a       c      0        96
//   b       c      64       96
//   d       c      16       96
//
// Each value gets at most one link to a host. A link is declined if the value has its place
// already, as an input or an output of the graph has, or if a step needs it dense. The copy then
// stays. A value that is read only to have a part of it replaced lies where the result will be.

#include <span>
#include <vector>

#include "cpu/plan/fusion.h"

namespace twite::cpu {

// Whether the node's step reads and writes pixel by pixel, so that the pixels of its values may lie
// any distance apart.
bool works_by_pixels(const ir::Graph& graph, const ir::Node& node);

class Placement {
 public:
  struct Place {
    ir::ValueId root;  // The value that owns the memory.
    int64_t offset;
    int64_t stride;  // From one pixel to the next.
  };

  Placement(const ir::Graph& graph, std::span<const Chain> chains);

  const Place& operator[](ir::ValueId value) const { return places_[value]; }
  // Whether input `position` of a View, Concat or Pad is already where the output needs it.
  bool is_in_place(const ir::Node& node, int position) const;
  // Whether no value but those of its own chain shares the memory of `value`.
  bool is_private(ir::ValueId value) const {
    return places_[value].root == value && !hosts_view_[value];
  }

 private:
  struct Link {
    ir::ValueId host = ir::kNone;
    int64_t offset = 0;
    bool has_host_stride = false;  // Otherwise it is dense.
    // The input of a node whose copy this link spares.
    const ir::Node* node = nullptr;
    int position = 0;
  };

  bool try_link(ir::ValueId value, const Link& link);
  void link_view(const ir::Node& node);
  void link_concat(const ir::Node& node);
  void link_update(const ir::Node& node);
  void resolve(ir::ValueId value);

  const ir::Graph& graph_;
  std::vector<bool> must_be_dense_;
  std::vector<bool> hosts_view_;
  std::vector<bool> is_overwritten_;
  std::vector<Link> links_;
  std::vector<Place> places_;
};

}  // namespace twite::cpu
