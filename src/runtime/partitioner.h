// Cuts a plan into groups of nodes that a delegate has or has not claimed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "runtime/int_array.h"

namespace twite {

// A node, as the partitioner sees it. Nodes are known by their position in the plan.
struct PlanNode {
  Ints inputs;
  Ints outputs;
  bool is_claimed = false;
  bool has_side_effect = false;
};

enum class Grouping : uint8_t {
  kClustered,    // Nodes are reordered to make groups as large as they can be.
  kConsecutive,  // A group is a run of the plan.
  kSingle,       // A group is one node.
};

struct PartitionProblem {
  std::vector<PlanNode> nodes;
  std::vector<bool> is_variable;  // For each tensor. Any node that has one may change it.
  Ints graph_outputs;
  // Pairs of positions that keep their order, the lower first. Without them, the nodes with side
  // effects keep theirs.
  std::optional<std::vector<std::pair<int, int>>> control_edges;
  Grouping grouping = Grouping::kClustered;
};

struct Group {
  bool is_claimed = false;
  std::vector<int> positions;  // Ascending, like the two lists of tensors.
  std::vector<int> inputs;     // What it reads and has not produced.
  std::vector<int> outputs;    // What it produces for another group or for the application.
};

// The groups, in an order in which they can run. It takes O(n log n) time.
std::vector<Group> partition(const PartitionProblem& problem);

}  // namespace twite
