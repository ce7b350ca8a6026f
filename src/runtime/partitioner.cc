#include "runtime/partitioner.h"

#include <algorithm>
#include <array>
#include <functional>
#include <queue>

namespace twite {
namespace {

// Every edge leads to a later position, so there is no cycle.
class Dependencies {
 public:
  explicit Dependencies(size_t count) : successors_(count), waits_for_(count) {}

  // `from` may be -1, for none.
  void add(int from, int to) {
    if (from < 0 || from >= to) return;
    successors_[from].push_back(to);
    ++waits_for_[to];
  }

  bool is_runnable(int position) const { return waits_for_[position] == 0; }

  template <class OnRunnable>
  void finish(int position, OnRunnable on_runnable) {
    for (const int successor : successors_[position]) {
      if (--waits_for_[successor] == 0) on_runnable(successor);
    }
  }

 private:
  std::vector<std::vector<int>> successors_;
  std::vector<int> waits_for_;
};

// Variables, and tensors that are written after a node has used them.
std::vector<bool> find_mutable_tensors(const PartitionProblem& problem) {
  std::vector<bool> is_mutable = problem.is_variable;
  std::vector<bool> is_used(is_mutable.size());
  for (const PlanNode& node : problem.nodes) {
    for_each_tensor(node.inputs, [&](int tensor) { is_used[tensor] = true; });
    for_each_tensor(node.outputs, [&](int tensor) {
      if (is_used[tensor]) is_mutable[tensor] = true;
      is_used[tensor] = true;
    });
  }
  return is_mutable;
}

Dependencies find_dependencies(const PartitionProblem& problem,
                               const std::vector<bool>& is_mutable) {
  Dependencies dependencies(problem.nodes.size());
  // Reading a mutable tensor counts as writing it, so that all its users keep their order.
  std::vector<int> last_writer(is_mutable.size(), -1);
  int last_side_effect = -1;
  for (int position = 0; position < problem.nodes.size(); ++position) {
    const PlanNode& node = problem.nodes[position];
    for_each_tensor(node.inputs, [&](int tensor) {
      dependencies.add(last_writer[tensor], position);
      if (is_mutable[tensor]) last_writer[tensor] = position;
    });
    for_each_tensor(node.outputs, [&](int tensor) {
      dependencies.add(std::exchange(last_writer[tensor], position), position);
    });
    if (node.has_side_effect && !problem.control_edges) {
      dependencies.add(std::exchange(last_side_effect, position), position);
    }
  }
  if (problem.control_edges) {
    for (const auto& [from, to] : *problem.control_edges) dependencies.add(from, to);
  }
  return dependencies;
}

std::vector<Group> cluster(const std::vector<PlanNode>& nodes, Dependencies dependencies) {
  using Queue = std::priority_queue<int, std::vector<int>, std::greater<>>;
  std::array<Queue, 2> runnable;  // The unclaimed, and the claimed.
  const auto enqueue = [&](int position) { runnable[nodes[position].is_claimed].push(position); };
  for (int position = 0; position < nodes.size(); ++position) {
    if (dependencies.is_runnable(position)) enqueue(position);
  }
  // The first node of the plan is runnable. After its group, only the other kind is.
  std::vector<Group> groups;
  for (bool kind = !nodes.empty() && nodes[0].is_claimed; !runnable[kind].empty(); kind = !kind) {
    Group& group = groups.emplace_back(Group{kind});
    while (!runnable[kind].empty()) {
      group.positions.push_back(runnable[kind].top());
      runnable[kind].pop();
      dependencies.finish(group.positions.back(), enqueue);
    }
  }
  return groups;
}

std::vector<Group> cut_in_order(const std::vector<PlanNode>& nodes, bool one_each) {
  std::vector<Group> groups;
  for (int position = 0; position < nodes.size(); ++position) {
    const bool kind = nodes[position].is_claimed;
    if (one_each || groups.empty() || groups.back().is_claimed != kind) groups.push_back({kind});
    groups.back().positions.push_back(position);
  }
  return groups;
}

void sort_without_repeats(std::vector<int>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

void find_boundaries(const PartitionProblem& problem, const std::vector<bool>& is_mutable,
                     std::vector<Group>& groups) {
  std::vector<Group*> producer(is_mutable.size());
  const auto hand_out = [&](int tensor) {
    if (producer[tensor]) producer[tensor]->outputs.push_back(tensor);
  };
  for (Group& group : groups) {
    for (const int position : group.positions) {
      for_each_tensor(problem.nodes[position].inputs, [&](int tensor) {
        if (producer[tensor] == &group) return;
        group.inputs.push_back(tensor);
        hand_out(tensor);
      });
      for_each_tensor(problem.nodes[position].outputs, [&](int tensor) {
        producer[tensor] = &group;
        if (is_mutable[tensor]) hand_out(tensor);
      });
    }
  }
  for_each_tensor(problem.graph_outputs, hand_out);
  for (Group& group : groups) {
    sort_without_repeats(group.inputs);
    sort_without_repeats(group.outputs);
  }
}

}  // namespace

std::vector<Group> partition(const PartitionProblem& problem) {
  const std::vector<bool> is_mutable = find_mutable_tensors(problem);
  std::vector<Group> groups =
      problem.grouping == Grouping::kClustered
          ? cluster(problem.nodes, find_dependencies(problem, is_mutable))
          : cut_in_order(problem.nodes, problem.grouping == Grouping::kSingle);
  find_boundaries(problem, is_mutable, groups);
  return groups;
}

}  // namespace twite
