#include "cpu/weights/filter_cache.h"

#include <algorithm>
#include <vector>

#include "cpu/steps/convolution.h"
#include "cpu/weights/depthwise_packing.h"
#include "cpu/weights/forms.h"
#include "cpu/weights/supply.h"

namespace twite::cpu {
namespace {

// Many models declare a placeholder such as one pixel, and forms chosen for that would slow every
// later run. So weights are packed anew for shapes that they make this many times slower, but only
// if those are the largest so far: going back and forth never packs.
constexpr double kMaxSlowdown = 1.5;

}  // namespace

bool FilterCache::keeps_forms(std::span<const StepSource> products,
                              std::span<const WeightForm> best) {
  double best_cycles = 0;
  double kept_cycles = 0;
  for (size_t i = 0; i < products.size(); ++i) {
    const std::optional<PackedWeights>& kept = products[i].filter->packed;
    if (kept && !can_run(products[i], kept->form)) return false;
    best_cycles += cycles_with(products[i], best[i]);
    kept_cycles += cycles_with(products[i], kept ? kept->form : best[i]);
  }
  const bool is_largest = best_cycles > most_cycles_;
  most_cycles_ = std::max(most_cycles_, best_cycles);
  return !is_largest || kept_cycles <= kMaxSlowdown * best_cycles;
}

Status FilterCache::pack(std::span<const StepSource> products, const Machine& machine) {
  const std::vector<WeightForm> best = choose_forms(products);
  const bool keeps = keeps_forms(products, best);
  std::vector<PackedWeights> packed;
  packed.reserve(products.size());
  std::vector<PreparedFilter*> takers;
  std::vector<WeightRequest> requests;
  for (size_t i = 0; i < products.size(); ++i) {
    if (keeps && products[i].filter->packed) continue;
    requests.push_back({products[i].node.filter().get(), products[i].filter->weights,
                        &packed.emplace_back(PackedWeights{best[i]})});
    takers.push_back(products[i].filter);
  }
  for (const StepSource& product : products) product.filter->weights.reset();
  TWITE_TRY(supply(requests, machine.pool, machine.weight_cache, machine.weight_observer));
  generation_ += keeps ? 0 : 1;
  for (size_t i = 0; i < takers.size(); ++i) {
    takers[i]->packed = std::move(packed[i]);
    takers[i]->constants.reset();
  }
  return {};
}

Status FilterCache::prepare_filters(std::span<StepSource> steps, const Machine& machine) {
  std::erase_if(filters_, [](const auto& entry) { return entry.first.expired(); });
  std::vector<StepSource> products;
  for (StepSource& step : steps) {
    const ir::SharedFilter filter = step.node.filter();
    const bool is_depthwise = step.node.as<ir::Depthwise>() != nullptr;
    auto found = filters_.find(filter);
    if (found == filters_.end()) {
      const auto* conv = step.node.as<ir::Conv>();
      const bool is_sparse = conv && conv->is_pointwise() && SparseWeights::suit(*filter);
      ir::Bytes weights;
      if (is_depthwise || is_sparse || filter->is_wide() ||
          examines_weights(*filter, *machine.kernels)) {
        TWITE_ASSIGN(weights, filter->weights.load());
      }
      PreparedFilter prepared = examine(*filter, weights.get(), *machine.kernels);
      if (is_depthwise) {
        pack_taps(step, weights.get(), prepared);
      } else if (is_sparse) {
        prepared.sparse = std::make_shared<const SparseWeights>(*filter, weights.get());
      }
      step.filter = &prepared;
      if (!is_depthwise && !skips_zeros(step)) {
        prepared.weights = std::move(weights);
      }
      found = filters_.emplace(filter, std::move(prepared)).first;
    }
    step.filter = &found->second;
    if (!is_depthwise && !filter->is_wide() && !skips_zeros(step)) products.push_back(step);
  }
  return pack(products, machine);
}

}  // namespace twite::cpu
