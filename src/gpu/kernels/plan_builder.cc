#include "gpu/kernels/plan_builder.h"

#include <algorithm>
#include <utility>

namespace twite::gpu {
namespace {

constexpr const char* kElementAccess = R"(
float lane_of(vec4 v, int lane) { return lane == 0 ? v.x : lane == 1 ? v.y : lane == 2 ? v.z : v.w; }
#define SOURCE_ELEMENT(i) lane_of( \
    load_source((i) / p.source_channels * p.source_slices + (i) % p.source_channels / 4), \
    (i) % p.source_channels % 4)
)";

}  // namespace

Status PlanBuilder::load_weights(const ir::Node& node) {
  if (const ir::Filter* filter = node.filter().get()) {
    TWITE_ASSIGN(weights_, filter->weights.load());
  }
  return {};
}

Storage PlanBuilder::storage_of(ir::ValueId id) {
  std::optional<Storage>& storage = storage_[id];
  if (storage) return *storage;
  const ir::Value& value = graph_[id];
  // Float16 cannot count far enough for an index.
  const Format format = value.type == ElementType::kInt32 || value.type == ElementType::kInt64
                            ? Format::kFloat4
                            : real_format();
  storage = value.constant ? add_constant(packed(value))
                           : add_buffer(format, value.pixels() * slices_of(value.channels()));
  return *storage;
}

// Always in float32, since such constants include masks and limits that float16 cannot hold.
Constant PlanBuilder::packed(const ir::Value& value) const {
  const int64_t channels = value.channels();
  const int64_t pixels = value.pixels();
  const float zero_point = zero_point_of(value);
  Constant constant(Format::kFloat4, pixels * slices_of(channels));
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (int64_t c = 0; c < channels; ++c) {
      constant.set(pixel * round_up(channels, kLanes) + c,
                   element_of(value.constant.get(), value.type, pixel * channels + c) - zero_point);
    }
  }
  return constant;
}

Storage PlanBuilder::add_buffer(Format format, int64_t elements) {
  plan_.buffers.push_back({static_cast<size_t>(elements * bytes_of(format))});
  return {static_cast<BufferId>(plan_.buffers.size()) - 1, format};
}

Storage PlanBuilder::add_constant(Constant constant) {
  const size_t bytes = constant.bytes_.size();
  plan_.buffers.push_back({bytes, std::move(constant.bytes_)});
  return {static_cast<BufferId>(plan_.buffers.size()) - 1, constant.format_};
}

Storage PlanBuilder::add_channels(std::span<const float> channels) {
  return add_constant(packed({.shape = {static_cast<int64_t>(channels.size())},
                              .constant = ir::Bytes(ir::Bytes(), std::as_bytes(channels).data())}));
}

void PlanBuilder::read_source(Kernel& kernel, ir::ValueId id) {
  kernel.read("source", storage_of(id));
  kernel.set("source_channels", graph_[id].channels());
  kernel.set("source_slices", slices_of(graph_[id].channels()));
}

void PlanBuilder::read_elements(Kernel& kernel, ir::ValueId id) {
  read_source(kernel, id);
  kernel.include(kElementAccess);
}

void PlanBuilder::add(Kernel kernel, const Chain& chain) {
  std::vector<int>& nodes = kernel.info.sources;
  for (const ir::Node* node : chain) {
    kernel.name.append(kernel.name.empty() ? "" : " + ").append(ir::name_of(node->op));
    nodes.insert(nodes.end(), node->sources.begin(), node->sources.end());
  }
  kernel.info.name = kernel.name;
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  plan_.kernels.push_back(std::move(kernel));
}

}  // namespace twite::gpu
