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
  auto weights = std::make_shared<Floats>(integers(size_t{1} * outputs * taps * taps * inputs));
  return std::make_shared<ir::Filter>(
      ir::Filter{.outputs = outputs,
                 .rows = taps,
                 .columns = taps,
                 .inputs = inputs,
                 .data = reinterpret_cast<const std::byte*>(weights->data()),
                 .storage = weights,
                 .real_bias = integers(channels)});
}

inline Plan plan_for(ir::Primitive op, const Shape& from, const Shape& to,
                     TfLiteType type = kTfLiteFloat32) {
  ir::Graph graph;
  const ir::ValueId input = graph.add_value({.shape = from, .is_external = true});
  const ir::ValueId output = graph.add_value({.type = type, .shape = to, .is_external = true});
  graph.add_node({std::move(op), {input}, {output}});
  return make_plan(graph, {}, 8);
}

}  // namespace twite::gpu
