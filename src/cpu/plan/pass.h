#pragma once

#include <span>
#include <vector>

#include "base/memory_budget.h"
#include "cpu/plan/stage.h"

namespace twite::cpu {

// The work between two barriers: one stage cut into blocks, or a pipeline of stages cut into bands.
struct Pass {
  // A value of a pipeline of which each thread keeps only the latest rows.
  struct Ring {
    const Stage* writer;
    int rows;
  };

  std::span<const Stage> stages;
  std::vector<Task> tasks;
  // Where each part's tasks begin, and then their end. Parts may run in any order, or at once.
  std::vector<int> parts = {0};
  std::vector<Ring> rings;
  Charge charge;  // For the tasks, which can take more memory than the values do.

  int part_count() const { return static_cast<int>(parts.size()) - 1; }
  void end_part() { parts.push_back(static_cast<int>(tasks.size())); }
};

// Four times what a barrier costs. Less work than this gains too little from a second thread.
inline constexpr double kMinSharedCycles = 12000;

// Part `index` of `count` of the range up to `length`, cut at multiples of `grain`. With a grain of
// 6, 50 pixels in three parts are 18, 18 and 14.
Span share_of(int length, int grain, int index, int count);

// A pass of one stage. Its output is cut into the blocks that suit the caches, and then further
// until the threads have equal shares: five blocks for two threads become six.
Pass divide(const ir::Graph& graph, const Stage& stage, int threads);

}  // namespace twite::cpu
