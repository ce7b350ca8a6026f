// How a program is made. program.cc runs it.

#include <algorithm>

#include "cpu/pipeline.h"
#include "cpu/program.h"
#include "ir/rewrites.h"
#include "runtime/int_array.h"
#include "runtime/model_bytes.h"

namespace twite::cpu {
namespace {

// Less work than this, some tens of microseconds, is done before a sleeping worker would be awake.
constexpr double kMinThreadedCycles = 160000;

int threads_for(std::span<const Stage> stages, const Machine& machine) {
  if (machine.pool == nullptr) return 1;
  double cycles = 0;
  for (const Stage& stage : stages) cycles += stage.cycles();
  return machine.shares_small_work || cycles >= kMinThreadedCycles ? machine.pool->threads() : 1;
}

// Such as "pointwise > depthwise > pointwise + add".
std::string name_of(const Pass& pass) {
  std::string name;
  for (const Stage& stage : pass.stages) {
    for (size_t i = 0; i < stage.nodes.size(); ++i) {
      if (!name.empty()) name += i == 0 ? " > " : " + ";
      const char* own_name = stage.is_plain() ? nullptr : stage.steps[i]->traits().name;
      name += own_name ? own_name : ir::name_of(stage.nodes[i]->op);
    }
  }
  return name;
}

StepInfo info_of(const Pass& pass) {
  StepInfo info;
  for (const Stage& stage : pass.stages) {
    for (const ir::Node* node : stage.nodes)
      info.nodes.insert(info.nodes.end(), node->sources.begin(), node->sources.end());
    if (stage.is_plain()) continue;
    info.multiply_adds += stage.traits().multiply_adds;
    if (stage.traits().multiplies_integers) info.arithmetic = Arithmetic::kInt8;
  }
  std::sort(info.nodes.begin(), info.nodes.end());
  info.nodes.erase(std::unique(info.nodes.begin(), info.nodes.end()), info.nodes.end());
  return info;
}

}  // namespace

Result<std::unique_ptr<Program>> Program::compile(TfLiteContext* context,
                                                  std::span<const ir::SourceNode> nodes,
                                                  std::span<const int> external_tensors,
                                                  const Machine& machine, WeightKeeper& weights) {
  ir::Graph graph = ir::lower(nodes, external_tensors);
  ir::simplify(graph);
  const std::vector<Chain> chains = fuse(graph);
  const Placement placement(graph, chains);
  std::unique_ptr<Program> program(
      new Program(Memory(graph, placement, Workspace::of(context)), machine.pool));
  std::vector<Stage> stages = make_stages(
      graph, chains, placement, machine.kernels, program->memory_.buffers(), weights,
      {machine.pool, machine.weight_cache, machine.weight_observer, model_bytes(context)});
  const int threads = threads_for(stages, machine);
  std::vector<Pass> passes = schedule(graph, stages, placement, threads);
  TWITE_TRY(program->memory_.plan(graph, placement, passes, threads));

  for (Pass& pass : passes) program->add_pass(graph, pass);
  for (Stage& stage : stages)
    std::move(stage.steps.begin(), stage.steps.end(), std::back_inserter(program->steps_));
  return program;
}

void Program::add_pass(const ir::Graph& graph, Pass& pass) {
  passes_.push_back({std::move(pass.calls), std::move(pass.parts), nullptr, name_of(pass),
                     info_of(pass), std::move(pass.charge)});
  if (!pass.stages[0].is_plain()) return;
  const ir::Node& node = *pass.stages[0].nodes[0];
  passes_.back().plain = std::make_unique<PlainCall>(PlainCall{*node.as<ir::Plain>()});
  for (const auto* values : {&node.inputs, &node.outputs}) {
    for (const ir::ValueId value : *values) {
      if (memory_.holds(value) && !graph[value].constant)
        passes_.back().plain->bindings.push_back({graph[value].tensor, value});
    }
  }
}

std::vector<int> Program::plain_inputs() const {
  std::vector<int> tensors;
  for (const CompiledPass& pass : passes_) {
    const Ints inputs = pass.plain ? ints_of(pass.plain->op.node.raw().inputs) : Ints();
    tensors.insert(tensors.end(), inputs.begin(), inputs.end());
  }
  return tensors;
}

}  // namespace twite::cpu
