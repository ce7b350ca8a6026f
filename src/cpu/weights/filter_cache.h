#pragma once

#include <map>
#include <memory>
#include <span>

#include "cpu/machine.h"
#include "cpu/weights/prepared_filter.h"

namespace twite::cpu {

// The prepared filters of one back end. They outlast its programs, so a new shape packs nothing.
class FilterCache {
 public:
  // `steps` are all the nodes of a graph that have weights. Sets the `filter` of each, and packs
  // those that are new.
  Status prepare_filters(std::span<StepSource> steps, const Machine& machine);

  // Rises whenever filters that were packed already take new forms.
  const int& generation() const { return generation_; }

 private:
  bool keeps_forms(std::span<const StepSource> products, std::span<const WeightForm> best);
  Status pack(std::span<const StepSource> products, const Machine& machine);

  std::map<std::weak_ptr<const ir::Filter>, PreparedFilter, std::owner_less<>> filters_;
  double most_cycles_ = 0;  // For the largest shapes so far, in their best forms.
  int generation_ = 0;
};

}  // namespace twite::cpu
