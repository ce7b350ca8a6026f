#include "lower/region.h"

#include <algorithm>

namespace twite::lower {
namespace {

Phase phase_of(const Region& region, const RegionNode& node) {
  if (region.has_effects(node)) return Phase::kRun;
  Phase latest = Phase::kModel;
  for (const TensorId input : node.inputs) {
    if (input != kNone) latest = std::max(latest, region.tensors[input].phase);
  }
  return node.op->behaviour == ops::Behaviour::kReadsShapes ? std::min(latest, Phase::kShape)
                                                            : latest;
}

}  // namespace

TensorId Region::add_tensor(const RegionTensor& tensor) {
  tensors.push_back(tensor);
  return static_cast<TensorId>(tensors.size()) - 1;
}

TensorId Region::add_tensor_like(TensorId like, TfLiteType type) {
  return add_tensor({tensors[like].origin, type});
}

// A variable can change between any two nodes, so even reading one keeps its place.
bool Region::has_effects(const RegionNode& node) const {
  const auto is_variable = [&](TensorId id) {
    return id != kNone && tensors[id].is_borrowed && tensors[id].origin.tensor().is_variable;
  };
  return !node.op->only_computes_outputs() ||
         std::any_of(node.inputs.begin(), node.inputs.end(), is_variable) ||
         std::any_of(node.outputs.begin(), node.outputs.end(), is_variable);
}

std::vector<int> Region::producers() const {
  std::vector<int> producers(tensors.size(), kNone);
  for (int position = 0; position < nodes.size(); ++position) {
    for (const TensorId output : nodes[position].outputs) producers[output] = position;
  }
  return producers;
}

std::vector<bool> Region::read_tensors() const {
  std::vector<bool> is_read(tensors.size());
  for (const TensorId output : outputs) is_read[output] = true;
  for (const RegionNode& node : nodes) {
    for (const TensorId input : node.inputs) {
      if (input != kNone) is_read[input] = true;
    }
  }
  return is_read;
}

std::vector<int64_t> Region::integers_in(TensorId tensor) const {
  if (tensor == kNone || !tensors[tensor].is_borrowed) return {};
  const ops::Tensor constant(&tensors[tensor].origin.tensor());
  if (constant.raw().allocation_type != kTfLiteMmapRo || constant.raw().sparsity) return {};
  const Result<Shape> list = constant.to_list("");
  return list.ok() ? std::vector(list->begin(), list->end()) : std::vector<int64_t>();
}

void Region::insert_after(std::vector<std::pair<int, RegionNode>> added) {
  if (added.empty()) return;
  std::vector<RegionNode> old_nodes = std::exchange(nodes, {});
  auto next = added.begin();
  for (int position = 0; position < old_nodes.size(); ++position) {
    nodes.push_back(std::move(old_nodes[position]));
    for (; next != added.end() && next->first == position; ++next)
      nodes.push_back(std::move(next->second));
  }
}

void Region::settle_phases() {
  for (RegionNode& node : nodes) {
    node.phase = phase_of(*this, node);
    for (const TensorId output : node.outputs) tensors[output].phase = node.phase;
  }
}

void Region::prune() {
  std::vector<bool> is_given(tensors.size());
  for (const TensorId input : inputs) is_given[input] = true;
  std::vector<bool> is_needed(tensors.size());
  const auto need = [&](TensorId id) {
    if (id != kNone && !is_given[id]) is_needed[id] = true;
  };
  std::for_each(outputs.begin(), outputs.end(), need);
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    const auto is_read = [&](TensorId id) { return is_needed[id]; };
    if (has_effects(*node) || std::any_of(node->outputs.begin(), node->outputs.end(), is_read)) {
      std::for_each(node->inputs.begin(), node->inputs.end(), need);
    } else {
      node->op = nullptr;
    }
  }
  std::erase_if(nodes, [](const RegionNode& node) { return node.op == nullptr; });
}

Status Region::check_static() const {
  for (const RegionNode& node : nodes) {
    bool is_dynamic = node.is_dynamic;
    for (int i = 0; i < node.inputs.size(); ++i) {
      is_dynamic |= node.op->shape_inputs.contains(i) && node.inputs[i] != kNone &&
                    tensors[node.inputs[i]].phase == Phase::kRun;
    }
    TWITE_SUPPORT_ONLY(!is_dynamic, "the shapes of node {} ({}) depend on data", node.origin.index,
                       node.name);
  }
  return {};
}

}  // namespace twite::lower
