// Plans of one primitive, for tests below the delegate.
#pragma once

#include <random>

#include "gpu/plan.h"

namespace twite::gpu {

using Floats = std::vector<float>;

// Small integers, whose sums are exact in any order.
inline Floats integers(size_t count) {
  std::mt19937 random(count);
  Floats values(count);
  for (float& value : values) value = static_cast<float>(random() % 9) - 4;
  return values;
}

inline std::shared_ptr<ir::Filter> filter(int outputs, int taps, int inputs, int channels) {
  const ir::Bytes weights = ir::adopt(integers(size_t{1} * outputs * taps * taps * inputs));
  return std::make_shared<ir::Filter>(
      ir::Filter{.outputs = outputs,
                 .height = taps,
                 .width = taps,
                 .inputs = inputs,
                 .weights = ir::Recipe([weights]() -> Result<ir::Bytes> { return weights; }),
                 .real_bias = integers(channels)});
}

inline Plan plan_for(ir::Primitive op, const Shape& from, const Shape& to,
                     ElementType type = ElementType::kFloat32) {
  ir::Graph graph;
  const ir::ValueId input = graph.add_value({.shape = from, .binding = 0});
  const ir::ValueId output = graph.add_value({.type = type, .shape = to, .binding = 1});
  graph.add_node({std::move(op), {input}, {output}});
  return *make_plan(graph, {}, 8);
}

}  // namespace twite::gpu
