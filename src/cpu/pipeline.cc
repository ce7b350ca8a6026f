#include "cpu/pipeline.h"

#include <algorithm>
#include <limits>

#include "base/checked.h"
#include "base/machine.h"

namespace twite::cpu {
namespace {

// The cost model, in cycles.
constexpr double kCallCycles = 120;      // To set a step going on one row.
constexpr double kBarrierCycles = 3000;  // For threads to meet, and to trade their edge rows.
constexpr double kSpilledCyclesPerByte =
    0.25;                         // To write a value past the second-level cache and read it back.
constexpr int kRowsInFlight = 3;  // Of each value, on average.
constexpr int kMaxStages = 16;

int rows_of(const ir::Value& value) { return static_cast<int>(value.pixels() / value.width()); }

// Consecutive stages, of which only the last has an output that is kept whole.
class Pipeline {
 public:
  Pipeline(const ir::Graph& graph, std::span<const Stage> stages)
      : graph_(graph), stages_(stages), next_rows_(stages.size()) {}

  // The rows that each stage must compute for `rows` of the last.
  std::vector<Span> rows_needed(Span rows) const {
    std::vector<Span> needed(stages_.size(), {std::numeric_limits<int>::max(), 0});
    needed.back() = rows;
    for (size_t reader = stages_.size(); reader-- > 0;) {
      for (size_t writer = 0; writer < reader; ++writer) {
        const ir::ValueId value = stages_[writer].output();
        if (!stages_[reader].reads(value)) continue;
        needed[writer].begin = std::min(
            needed[writer].begin, stages_[reader].rows_read(value, needed[reader].begin)->begin);
        needed[writer].end = std::max(
            needed[writer].end, stages_[reader].rows_read(value, needed[reader].end - 1)->end);
      }
    }
    return needed;
  }

  // What it saves over running the stages one after another.
  double gain(int threads) const {
    const int rows = rows_of(output_of(stages_.back()));
    const std::vector<Span> upper = rows_needed({0, rows / 2});
    const std::vector<Span> lower = rows_needed({rows / 2, rows});
    const auto cache = static_cast<double>(level2_cache_bytes());
    double gain = 0;
    double footprint = 0;
    for (size_t i = 0; i < stages_.size(); ++i) {
      const Stage& stage = stages_[i];
      const ir::Value& output = output_of(stage);
      const double row_cycles = stage.cycles() / rows_of(output);
      const auto bytes = static_cast<double>(output.bytes());
      footprint += static_cast<double>(stage.traits().weight_bytes) +
                   kRowsInFlight * bytes / rows_of(output);
      // A short row ends in a small tile, and each thread but one computes its top edge again.
      const double short_tiles = stage.traits().weight_bytes > 0
                                     ? 2 * stage.cycles() / static_cast<double>(output.width())
                                     : 0;
      gain -= kCallCycles * rows_of(output) * static_cast<double>(stage.steps.size()) + short_tiles;
      gain -= (threads - 1) * threads * std::max(upper[i].end - lower[i].begin, 0) * row_cycles;
      if (i + 1 == stages_.size()) break;
      gain +=
          bytes * kSpilledCyclesPerByte * std::clamp(4 * bytes / threads / cache - 0.5, 0.0, 1.0);
      if (threads > 1 && stage.cycles() >= kMinSharedCycles) gain += kBarrierCycles * threads;
    }
    return footprint <= cache * 0.6 ? gain : 0;
  }

  Pass plan(int threads) {
    pass_ = {stages_};
    for (const Stage& stage : stages_.first(stages_.size() - 1)) pass_.rings.push_back({&stage, 1});
    for (int band = 0; band < threads; ++band) {
      const Span rows = share_of(rows_of(output_of(stages_.back())), 1, band, threads);
      const std::vector<Span> needed = rows_needed(rows);
      for (size_t i = 0; i < stages_.size(); ++i) next_rows_[i] = needed[i].begin;
      advance(stages_.size() - 1, rows.end);
      pass_.end_part();
    }
    return std::move(pass_);
  }

 private:
  const ir::Value& output_of(const Stage& stage) const { return graph_[stage.output()]; }

  // Brings a stage up to row `end`, computing each row of its inputs just before it is needed.
  void advance(size_t index, int end) {
    const Stage& stage = stages_[index];
    for (int& row = next_rows_[index]; row < end; ++row) {
      for (size_t writer = 0; writer < index; ++writer) {
        if (const auto rows = stage.rows_read(stages_[writer].output(), row))
          advance(writer, rows->end);
      }
      for (size_t writer = 0; writer < index; ++writer) {
        int& kept = pass_.rings[writer].rows;
        if (const auto rows = stage.rows_read(stages_[writer].output(), row))
          kept = std::max(kept, next_rows_[writer] - rows->begin);
      }
      add_row(stage, row);
    }
  }

  void add_row(const Stage& stage, int row) {
    const ir::Value& output = output_of(stage);
    const auto width = static_cast<int>(output.width());
    const auto blocks = static_cast<int>(divide_up(width, stage.traits().preferred.pixels));
    for (int i = 0; i < blocks; ++i) {
      const Span pixels = share_of(width, stage.traits().grain.pixels, i, blocks);
      stage.add_calls({{row * width + pixels.begin, row * width + pixels.end},
                       {0, static_cast<int>(output.channels())}},
                      pass_.calls);
    }
  }

  const ir::Graph& graph_;
  std::span<const Stage> stages_;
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
    }
  }

  std::vector<Pass> passes() const {
    std::vector<Choice> best(stages_.size() + 1);
    for (int end = 1; end < best.size(); ++end) {
      best[end] = {end - 1, best[end - 1].gain};
      if (!can_end_pipeline(stages_[end - 1])) continue;
      for (int first = end - 2; first >= std::max(end - kMaxStages, 0) && can_feed(first, end);
           --first) {
        const double gain =
            best[first].gain + Pipeline(graph_, stages_.subspan(first, end - first)).gain(threads_);
        if (gain > best[end].gain) best[end] = {first, gain};
      }
    }
    std::vector<Pass> passes;
    for (int end = static_cast<int>(stages_.size()); end > 0; end = best[end].first) {
      const auto stages = stages_.subspan(best[end].first, end - best[end].first);
      passes.push_back(stages.size() == 1 ? divide(graph_, stages[0], threads_)
                                          : Pipeline(graph_, stages).plan(threads_));
    }
    std::reverse(passes.begin(), passes.end());
    return passes;
  }

 private:
  // For the stages up to some end: where the last pass begins, and the gain of all passes.
  struct Choice {
    int first = 0;
    double gain = 0;
  };

  static bool runs_by_rows(const Stage& stage) {
    return !stage.is_plain() && stage.traits().runs_by_rows;
  }

  bool can_end_pipeline(const Stage& stage) const {
    return runs_by_rows(stage) && rows_of(graph_[stage.output()]) >= 2 * threads_;
  }

  // Whether the output of stage `index` can be a ring, in a pipeline that stops before `end`.
  bool can_feed(int index, int end) const {
    if (!runs_by_rows(stages_[index])) return false;
    const ir::ValueId value = stages_[index].output();
    if (graph_[value].is_external || !placement_.is_private(value) ||
        last_reader_[value] <= index || last_reader_[value] >= end)
      return false;
    return std::all_of(&stages_[index] + 1, &stages_[end - 1] + 1, [&](const Stage& reader) {
      return !reader.reads(value) || reader.rows_read(value, 0);
    });
  }

  const ir::Graph& graph_;
  std::span<const Stage> stages_;
  const Placement& placement_;
  int threads_;
  std::vector<int> last_reader_;  // By value.
};

}  // namespace

std::vector<Pass> schedule(const ir::Graph& graph, std::span<const Stage> stages,
                           const Placement& placement, int threads) {
  return Scheduler(graph, stages, placement, threads).passes();
}

}  // namespace twite::cpu
