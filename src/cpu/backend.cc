#include "cpu/backend.h"

#include "base/thread_pool.h"
#include "cpu/plan/pipeline.h"
#include "cpu/program.h"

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

}  // namespace

Result<std::unique_ptr<ir::Executable>> Backend::compile(const ir::Graph& graph) {
  const std::vector<Chain> chains = fuse(graph);
  const Placement placement(graph, chains);
  auto program =
      std::make_unique<Program>(Memory(graph, placement, memory_), machine_, weights_.generation());
  TWITE_ASSIGN(
      std::vector<Stage> stages,
      make_stages(graph, chains, placement, program->memory().buffers(), weights_, machine_));
  const int threads = threads_for(stages, machine_);
  std::vector<Pass> passes = schedule(graph, stages, placement, threads);
  TWITE_TRY(program->memory().plan(graph, placement, passes, threads));
  program->adopt(passes, stages);
  return {std::move(program)};
}

}  // namespace twite::cpu
