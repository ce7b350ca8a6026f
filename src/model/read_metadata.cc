#include <optional>

#include "model/source.h"

namespace twite {
namespace {

// Longer names are no names; the limit keeps the copies in proportion to the file.
constexpr size_t kMaxNameBytes = 4096;

// Takes a base-128 number off the front of `bytes`.
std::optional<uint32_t> take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 35 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value <= UINT32_MAX ? std::optional<uint32_t>(value) : std::nullopt;
  }
  return std::nullopt;
}

// A zigzag-coded index, in which odd numbers are negative. Anything malformed gives -1.
int take_node(std::string_view& bytes) {
  const uint32_t coded = take_varint(bytes).value_or(1);
  return coded % 2 == 0 ? static_cast<int>(coded / 2) : -1;
}

std::optional<std::vector<ControlEdge>> take_edges(std::string_view& bytes, int64_t node_count) {
  const std::optional<uint32_t> count = take_varint(bytes);
  if (!count) return std::nullopt;
  std::vector<ControlEdge> edges;
  for (uint32_t i = 0; i < *count; ++i) {
    const int from = take_node(bytes);
    const int to = take_node(bytes);
    // An edge against the stored order could close a cycle, which no partitioning can honour.
    if (from < 0 || from >= to || to >= node_count) return std::nullopt;
    edges.emplace_back(from, to);
  }
  return edges;
}

}  // namespace

ModelMetadata read_metadata(const tflite::Model& model) {
  ModelMetadata metadata;
  for (uint32_t i = 0; i < size_of(model.metadata()); ++i) {
    const tflite::Metadata& entry = *model.metadata()->Get(i);
    if (entry.name() == nullptr || entry.name()->size() > kMaxNameBytes) continue;
    if (entry.buffer() >= size_of(model.buffers())) continue;
    const auto* data = model.buffers()->Get(entry.buffer())->data();
    if (size_of(data) > 0) metadata[entry.name()->str()] = text_of(*data);
  }
  return metadata;
}

void read_control_edges(ModelDescription& model) {
  const auto entry = model.metadata.find("model_control_dependencies");
  if (entry == model.metadata.end()) return;
  std::string_view bytes = entry->second;
  constexpr uint32_t kVersion = 1;
  bool sound = take_varint(bytes) == kVersion && take_varint(bytes) == model.subgraphs.size();
  for (SubgraphDescription& subgraph : model.subgraphs) {
    subgraph.control_edges = take_edges(bytes, std::ssize(subgraph.operators));
    sound = sound && subgraph.control_edges.has_value();
  }
  if (sound && bytes.empty()) return;
  for (SubgraphDescription& subgraph : model.subgraphs) subgraph.control_edges.reset();
}

}  // namespace twite
