#pragma once

#include <span>
#include <vector>

#include "base/digest.h"
#include "cpu/weights/request.h"

namespace twite {
class ThreadPool;
}

namespace twite::cpu {

class WeightCache;

// The packed weights of a partition, or of a node that runs by itself. They outlast its programs,
// so a resize does not pack them again.
class WeightKeeper {
 public:
  // What packing may use. Each may be null or empty.
  struct Means {
    ThreadPool* pool;
    WeightCache* cache;
    const WeightObserver& observer;
    std::span<const std::byte> model;  // Bytes that are known never to change.
  };

  // Gives each of `products`, the Conv and Lstm nodes of a graph, its `weights`. They stay valid
  // until the next call.
  void equip(std::span<StepSource> products, const Means& means);

 private:
  struct Entry {
    int node;
    Digest description;
    const std::byte* source;  // Null unless it lies in the model.
    PackedWeights weights;

    bool has_source_of(const Entry& other) const { return source && source == other.source; }
  };

  bool can_keep_forms(std::span<const StepSource> products, std::span<const Entry> entries) const;
  static double cycles_of(std::span<const StepSource> products, std::span<const Entry> entries);

  std::vector<Entry> entries_;
  double most_cycles_ = 0;  // For the largest shapes so far, in their best forms.
};

}  // namespace twite::cpu
