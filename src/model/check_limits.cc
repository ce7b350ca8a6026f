// Counts what a model holds before any of it is read, so that a refusal is quick.
#include "base/limits.h"
#include "model/source.h"

namespace twite {
namespace {

Status check_count(uint64_t count, int limit, const char* name) {
  TWITE_REQUIRE_OR(count <= limit, exhausted("the model has {} {}, and the limit '{}' is {}; {}",
                                             count, name, name, limit, kHowToRaiseLimit));
  return {};
}

Status check_ranks(const tflite::SubGraph& graph, int limit) {
  for (uint32_t i = 0; i < size_of(graph.tensors()); ++i) {
    const tflite::Tensor& tensor = *graph.tensors()->Get(i);
    TWITE_REQUIRE_OR(
        size_of(tensor.shape()) <= limit,
        exhausted("tensor {} ('{}') has {} dimensions, and the limit 'rank' is {}; {}", i,
                  text_of(tensor.name()), size_of(tensor.shape()), limit, kHowToRaiseLimit));
  }
  return {};
}

}  // namespace

Status check_limits(const tflite::Model& model, const Limits& limits) {
  TWITE_TRY(check_count(size_of(model.subgraphs()), limits.subgraphs, "subgraphs"));
  uint64_t tensors = 0;
  uint64_t nodes = 0;
  for (const tflite::SubGraph* graph : *model.subgraphs()) {
    tensors += size_of(graph->tensors());
    nodes += size_of(graph->operators());
  }
  TWITE_TRY(check_count(tensors, limits.tensors, "tensors"));
  TWITE_TRY(check_count(nodes, limits.nodes, "nodes"));
  for (const tflite::SubGraph* graph : *model.subgraphs()) {
    TWITE_TRY(check_ranks(*graph, limits.rank));
  }
  return {};
}

}  // namespace twite
