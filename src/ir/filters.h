#pragma once

// From a node's weight and bias tensors to a Filter.

#include <utility>

#include "base/memory_budget.h"
#include "ir/primitives.h"

namespace twite::ir {

struct FilterSource {
  ops::Tensor input;
  ops::Tensor weights;
  ops::Tensor bias;  // May be null.
  int channel_axis = 0;
  // Whether integer weights on a float input stay integers. Otherwise they are dequantized.
  bool allows_hybrid = false;
  // The same for float16 weights.
  bool keeps_float16 = false;
  // What to add to each stored weight. The weights are then dequantized.
  float level_offset = 0;
};

// Makes `filter` the owner of its weights. Many nodes may each make a copy of one tensor, so these
// count against the memory limit.
template <class T>
void adopt(Filter& filter, std::vector<T> weights) {
  Charge charge(weights.size() * sizeof(T));
  filter.data = reinterpret_cast<const std::byte*>(weights.data());
  filter.storage =
      std::make_shared<std::pair<Charge, std::vector<T>>>(std::move(charge), std::move(weights));
}

// The filter as a primitive holds it. Its lists count against the memory limit.
std::shared_ptr<const Filter> share(Filter filter);

// The weights in their stored order, dense and unpacked. The caller sets the filter's dimensions.
Result<Filter> read_filter(const ops::Node& node, const FilterSource& source);

// A filter that holds `view` of the weights of `filter`.
Filter rearranged(const Filter& filter, const ops::View& view);

// Output channels `first` to `first + count` alone.
Filter some_outputs(const Filter& filter, int first, int count);

// A transposed convolution, with the windows of the convolution that it transposes, gives each
// output pixel only the taps of one phase: its position modulo the stride. This is the ordinary
// filter that computes all phases at once, as channels [row phase, column phase, output].
Filter with_phases_as_channels(const Filter& filter, int row_stride, int column_stride);

}  // namespace twite::ir
