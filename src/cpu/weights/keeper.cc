#include "cpu/weights/keeper.h"

#include <algorithm>
#include <functional>

#include "cpu/steps/convolution.h"
#include "cpu/steps/operands.h"
#include "cpu/weights/forms.h"
#include "cpu/weights/supply.h"

namespace twite::cpu {
namespace {

// Many models declare a placeholder such as one pixel, and forms chosen for that would slow every
// later run. So weights are packed anew for shapes that they make this many times slower, but only
// if those are the largest so far: going back and forth never packs.
constexpr double kMaxSlowdown = 1.5;

bool lies_in(std::span<const std::byte> range, const std::byte* address) {
  return !std::less()(address, range.data()) && std::less()(address, range.data() + range.size());
}

}  // namespace

// Whether quads suit a filter can depend on its weights, so other weights are looked at again.
bool WeightKeeper::can_keep_forms(std::span<const StepSource> products,
                                  std::span<const Entry> entries) const {
  if (entries.size() != entries_.size()) return false;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& kept = entries_[i];
    if (entries[i].node != kept.node || entries[i].description != kept.description) return false;
    if (!can_run(products[i], kept.weights.form)) return false;
    if (kept.weights.form.layout.kind == Operands::kQuads && !kept.has_source_of(entries[i]) &&
        choose_operands(products[i], *packed_filter_of(products[i].node)) != Operands::kQuads)
      return false;
  }
  return true;
}

double WeightKeeper::cycles_of(std::span<const StepSource> products,
                               std::span<const Entry> entries) {
  double cycles = 0;
  for (size_t i = 0; i < products.size(); ++i)
    cycles += cycles_with(products[i], entries[i].weights.form);
  return cycles;
}

void WeightKeeper::equip(std::span<StepSource> products, const Means& means) {
  if (products.empty()) return;  // As for an empty batch, after which the weights are needed again.
  const std::vector<WeightForm> best = choose_forms(products);
  std::vector<Entry> entries;
  entries.reserve(products.size());
  for (size_t i = 0; i < products.size(); ++i) {
    const ir::Filter& filter = *packed_filter_of(products[i].node);
    entries.push_back({products[i].node.sources.front(),
                       describe(filter),
                       lies_in(means.model, filter.data) ? filter.data : nullptr,
                       {best[i]}});
  }

  const double cycles = cycles_of(products, entries);
  const bool keeps_forms =
      can_keep_forms(products, entries) &&
      (cycles <= most_cycles_ || cycles_of(products, entries_) <= kMaxSlowdown * cycles);
  std::vector<WeightRequest> requests;
  for (size_t i = 0; i < entries.size(); ++i) {
    PackedWeights& weights = entries[i].weights;
    if (keeps_forms) weights.form = entries_[i].weights.form;
    if (keeps_forms && entries_[i].has_source_of(entries[i])) {
      weights.bytes = entries_[i].weights.bytes;
    } else {
      // Weights that lowering makes anew are found by their contents.
      requests.push_back({packed_filter_of(products[i].node), &weights});
    }
    products[i].weights = &weights;
  }
  supply(requests, means.pool, means.cache, means.observer);
  entries_ = std::move(entries);
  most_cycles_ = std::max(most_cycles_, cycles);
}

}  // namespace twite::cpu
