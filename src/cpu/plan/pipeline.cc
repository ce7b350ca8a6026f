#include "cpu/plan/pipeline.h"

#include <algorithm>
#include <limits>

#include "base/checked.h"
#include "base/platform/machine.h"

namespace twite::cpu {
namespace {

// The cost model. These are round estimates for a server core. They only rank groupings, which
// seldom turns on less than a factor of two.

// A virtual call, the addresses of a row, and the branches that a short loop mispredicts.
constexpr double kTaskCycles = 120;
// About a microsecond: cache lines pass between cores, and the quicker thread waits for the slower.
constexpr double kBarrierCycles = 3000;
// A byte goes to the last-level cache and back, at about eight bytes a cycle each way.
constexpr double kSpilledCyclesPerByte = 0.25;
// One that the last-level cache cannot hold goes on to memory, which takes as long again. Most
// machines have this much of that cache for a thread. Rings that take less still gain by it.
constexpr double kLastCacheBytes = 2 << 20;
// The rows that a ring keeps for a 3x3 window, the commonest reader.
constexpr int kRowsInFlight = 3;
// Of the second-level cache. The rest is for the pipeline's input, output and scratch memory.
constexpr double kCacheShare = 0.6;
// Five bottlenecks. It keeps the search linear in the number of stages.
constexpr int kMaxStages = 16;

int rows_of(const ir::Value& value) { return static_cast<int>(value.pixels() / value.width()); }

// The rows that the first of `stages` must compute, if each later one computes its `needed` rows.
Span rows_needed_of_first(std::span<const Stage> stages, std::span<const Span> needed) {
  const ir::ValueId value = stages.front().output();
  Span rows{std::numeric_limits<int>::max(), 0};
  for (size_t reader = 1; reader < stages.size(); ++reader) {
    if (!stages[reader].reads(value)) continue;
    rows.begin = std::min(rows.begin, stages[reader].rows_read(value, needed[reader].begin)->begin);
    rows.end = std::max(rows.end, stages[reader].rows_read(value, needed[reader].end - 1)->end);
  }
  return rows;
}

// What a stage adds to the estimate of any pipeline that it is in.
struct StageCosts {
  StageCosts(const ir::Graph& graph, const Stage& stage, int threads) {
    const ir::Value& output = graph[stage.output()];
    const auto bytes = static_cast<double>(output.bytes());
    const auto cache = static_cast<double>(level2_cache_bytes());
    const double cycles = stage.cycles();
    rows = rows_of(output);
    row_cycles = cycles / rows;
    footprint = static_cast<double>(stage.traits().weight_bytes) + kRowsInFlight * bytes / rows;
    loss = kTaskCycles * rows * static_cast<double>(stage.steps.size() - stage.absorbed);
    // Each row of a product ends in a partial tile, which wastes the time of about two pixels.
    if (stage.traits().weight_bytes > 0) loss += 2 * cycles / static_cast<double>(output.width());
    // A value shares the cache with its neighbours and with weights. So it starts to spill when a
    // thread's part takes an eighth of the cache, and spills wholly from three eighths on.
    const double spilled_share = std::clamp(4 * bytes / threads / cache - 0.5, 0.0, 1.0);
    ring_gain = bytes * spilled_share * kSpilledCyclesPerByte;
    memory_gain =
        bytes * std::clamp(bytes / kLastCacheBytes / 2 - 0.5, 0.0, 1.0) * kSpilledCyclesPerByte;
    reread_cycles =
        static_cast<double>(stage.traits().weight_bytes) * rows * kSpilledCyclesPerByte / 2;
    if (threads > 1 && cycles >= kMinSharedCycles) ring_gain += kBarrierCycles * threads;
  }

  int rows;
  double row_cycles;
  double footprint;  // The bytes of the cache that it needs.
  double loss;       // The cycles that running row by row adds.
  // The cycles that are saved if its output is a ring: within the second-level cache, and anyway.
  double ring_gain;
  double memory_gain;
  double reread_cycles;  // For its weights, if each row pushes them out of the second-level cache.
};

// Consecutive stages, of which only the last has an output that is kept whole.
class Pipeline {
 public:
  Pipeline(const ir::Graph& graph, std::span<const Stage> stages)
      : graph_(graph), stages_(stages), writers_(stages.size()), next_rows_(stages.size()) {
    for (int reader = 0; reader < stages.size(); ++reader) {
      for (int writer = 0; writer < reader; ++writer) {
        if (stages[reader].reads(stages[writer].output())) writers_[reader].push_back(writer);
      }
    }
  }

  Pass plan(int bands) {
    pass_ = {stages_};
    for (const Stage& stage : stages_.first(stages_.size() - 1)) pass_.rings.push_back({&stage, 1});
    const int rows = rows_of(output_of(stages_.back()));
    for (int band = 0; band < bands; ++band) {
      const size_t first = pass_.tasks.size();
      if (band > 0) warm_up();
      const auto warm_up_tasks = static_cast<int>(pass_.tasks.size() - first);
      advance(stages_.size() - 1, share_of(rows, 1, band, bands).end);
      pass_.end_part(warm_up_tasks);
    }
    pass_.charge.resize(pass_.tasks.size() * sizeof(Task));
    return std::move(pass_);
  }

 private:
  const ir::Value& output_of(const Stage& stage) const { return graph_[stage.output()]; }

  // Computes again those rows of earlier bands that the rest of the pipeline will still read.
  void warm_up() {
    const std::vector<int> reached = next_rows_;
    for (size_t reader = stages_.size(); reader-- > 0;) {
      if (next_rows_[reader] == rows_of(output_of(stages_[reader]))) continue;
      for (const int writer : writers_[reader]) {
        const Span rows = *stages_[reader].rows_read(stages_[writer].output(), next_rows_[reader]);
        next_rows_[writer] = std::min(next_rows_[writer], rows.begin);
      }
    }
    for (size_t index = stages_.size(); index-- > 0;) advance(index, reached[index]);
  }

  // Brings a stage up to row `end`, computing each row of its inputs just before it is needed.
  void advance(size_t index, int end) {
    const Stage& stage = stages_[index];
    const ir::Value& output = output_of(stage);
    const Extent row_size{static_cast<int>(output.width()), static_cast<int>(output.channels())};
    std::array<int, kMaxStages> first_rows;  // By writer.
    for (int& row = next_rows_[index]; row < end; ++row) {
      for (const int writer : writers_[index]) {
        const Span rows = *stage.rows_read(stages_[writer].output(), row);
        first_rows[writer] = rows.begin;
        if (next_rows_[writer] < rows.end) advance(writer, rows.end);
      }
      for (const int writer : writers_[index]) {
        int& kept = pass_.rings[writer].rows;
        kept = std::max(kept, next_rows_[writer] - first_rows[writer]);
      }
      add_row(stage, row, row_size);
    }
  }

  void add_row(const Stage& stage, int row, Extent size) {
    const int first = row * size.pixels;
    const Traits& traits = stage.traits();
    const int blocks = (size.pixels - 1) / traits.preferred.pixels + 1;
    for (int i = 0; i < blocks; ++i) {
      const Span pixels = blocks == 1 ? Span{0, size.pixels}
                                      : share_of(size.pixels, traits.grain.pixels, i, blocks);
      stage.add_tasks({{first + pixels.begin, first + pixels.end}, {0, size.channels}},
                      pass_.tasks);
    }
  }

  const ir::Graph& graph_;
  std::span<const Stage> stages_;
  std::vector<std::vector<int>> writers_;  // For each stage, those whose output it reads.
  std::vector<int> next_rows_;
  Pass pass_;
};

// Finds the grouping with the greatest total gain, by dynamic programming over where passes end.
class Scheduler {
 public:
  Scheduler(const ir::Graph& graph, std::span<const Stage> stages, const Placement& placement,
            int threads)
      : graph_(graph),
        stages_(stages),
        placement_(placement),
        threads_(threads),
        last_reader_(graph.value_count(), ir::kNone) {
    for (int i = 0; i < stages.size(); ++i) {
      for (const ir::Node* node : stages[i].nodes) {
        for (const ir::ValueId input : node->inputs) last_reader_[input] = i;
      }
      costs_.push_back(runs_by_rows(stages[i])
                           ? std::optional(StageCosts(graph, stages[i], threads))
                           : std::nullopt);
    }
    for (int i = 0; i < stages.size(); ++i) can_be_ring_.push_back(can_be_ring(i));
  }

  std::vector<Pass> passes() const {
    std::vector<Choice> best(stages_.size() + 1);
    for (int end = 1; end < best.size(); ++end) {
      best[end] = {end - 1, best[end - 1].gain};
      if (costs_[end - 1] && costs_[end - 1]->rows >= 2 * threads_) try_pipelines(end, best);
    }
    std::vector<Pass> passes;
    for (int end = static_cast<int>(stages_.size()); end > 0; end = best[end].first) {
      const auto stages = stages_.subspan(best[end].first, end - best[end].first);
      passes.push_back(stages.size() == 1 ? divide(graph_, stages[0], threads_)
                                          : Pipeline(graph_, stages).plan(best[end].bands));
    }
    std::reverse(passes.begin(), passes.end());
    return passes;
  }

 private:
  // For the stages up to some end: where the last pass begins, and the gain of all passes.
  struct Choice {
    int first = 0;
    double gain = 0;
    int bands = 1;
  };

  static bool runs_by_rows(const Stage& stage) {
    return !stage.is_plain() && stage.traits().runs_by_rows;
  }

  // Whether the output of a stage can be a ring, in a pipeline that has all its readers.
  bool can_be_ring(int index) const {
    if (!costs_[index]) return false;
    const ir::ValueId value = stages_[index].output();
    const int last = last_reader_[value];
    if (graph_[value].is_bound() || !placement_.is_private(value) || last <= index ||
        last >= index + kMaxStages)
      return false;
    return std::all_of(&stages_[index] + 1, &stages_[last] + 1, [&](const Stage& reader) {
      return !reader.reads(value) || reader.rows_read(value, 0);
    });
  }

  // Grows a pipeline backwards from `end`, and estimates what each length saves over running its
  // stages one after another.
  void try_pipelines(int end, std::vector<Choice>& best) const {
    const StageCosts& last = *costs_[end - 1];
    double gain = -last.loss;
    double gain_within_cache = 0;
    double loss_beyond_cache = last.reread_cycles;
    double footprint = last.footprint;
    double cycles = last.row_cycles * last.rows;
    double warm_up_cycles = 0;
    // The rows that each stage computes for either half of the result, filled from the back.
    std::array<std::array<Span, kMaxStages>, 2> halves;
    halves[0].back() = {0, last.rows / 2};
    halves[1].back() = {last.rows / 2, last.rows};
    for (int count = 2; count <= std::min(end, kMaxStages); ++count) {
      const int first = end - count;
      if (!can_be_ring_[first] || last_reader_[stages_[first].output()] >= end) return;
      const StageCosts& costs = *costs_[first];
      footprint += costs.footprint;
      const bool fits = footprint <= static_cast<double>(level2_cache_bytes()) * kCacheShare;
      if (!fits && footprint > kLastCacheBytes) return;
      gain += costs.memory_gain - costs.loss;
      gain_within_cache += costs.ring_gain;
      loss_beyond_cache += costs.reread_cycles;
      cycles += costs.row_cycles * costs.rows;
      if (threads_ > 1) {
        // The rows that both halves need are those that a thread computes again to warm up.
        const int at = kMaxStages - count;
        for (auto& half : halves)
          half[at] =
              rows_needed_of_first(stages_.subspan(first, count), std::span(half).last(count));
        warm_up_cycles += costs.row_cycles * std::max(halves[0][at].end - halves[1][at].begin, 0);
      }
      // Gains are in the cycles of all threads. Those wait for the one that warms up and then has
      // the most rows.
      const auto idle_rows = static_cast<double>(round_up(last.rows, threads_) - last.rows);
      const double total = best[first].gain + gain +
                           (fits ? gain_within_cache : -loss_beyond_cache) -
                           threads_ * warm_up_cycles - idle_rows * cycles / last.rows;
      if (total > best[end].gain)
        best[end] = {first, total, bands_for(last.rows, cycles, warm_up_cycles)};
    }
  }

  // A stolen band needs a warm-up of its own, so one that is not twice as long would only delay.
  int bands_for(int rows, double cycles, double warm_up_cycles) const {
    if (threads_ == 1) return 1;
    const double worthwhile = cycles / threads_ / std::max(2 * warm_up_cycles, kMinSharedCycles);
    return threads_ * static_cast<int>(std::clamp<double>(
                          worthwhile, 1, std::min(kPartsForStealing, rows / threads_)));
  }

  const ir::Graph& graph_;
  std::span<const Stage> stages_;
  const Placement& placement_;
  int threads_;
  std::vector<int> last_reader_;  // By value.
  // By stage. One that cannot run by rows has no costs.
  std::vector<std::optional<StageCosts>> costs_;
  std::vector<bool> can_be_ring_;
};

}  // namespace

std::vector<Pass> schedule(const ir::Graph& graph, std::span<const Stage> stages,
                           const Placement& placement, int threads) {
  return Scheduler(graph, stages, placement, threads).passes();
}

}  // namespace twite::cpu
