#include "cpu/weights/forms.h"

#include <algorithm>
#include <limits>
#include <set>

#include "cpu/steps/convolution.h"

namespace twite::cpu {
namespace {

constexpr int64_t kWinogradAllowance = int64_t{24} << 20;
constexpr int kWinogradShare = 4;
// One core draws about this much from memory in a cycle, and large weights come from there.
constexpr double kMemoryBytesPerCycle = 4;
// Panels that were made for a single row are read again for each further one.
constexpr double kRowByRowSlowdown = 3;

struct Option {
  WeightForm form;
  double cycles;
};

// From the smallest to the largest, each faster than the one before. The first is the direct one.
std::vector<Option> options_for(const StepSource& product) {
  std::vector<Option> options;
  for (const WeightForm& form :
       product.node.as<ir::Lstm>() ? std::vector{lstm_form(product)} : convolution_forms(product)) {
    const double cycles = cycles_with(product, form);
    if (options.empty() || cycles < options.back().cycles) options.push_back({form, cycles});
  }
  return options;
}

int64_t bytes_of_last_step(const std::vector<Option>& options) {
  return options.back().form.bytes() - options[options.size() - 2].form.bytes();
}

double cycles_saved_per_byte(const std::vector<Option>& options) {
  if (bytes_of_last_step(options) <= 0) return std::numeric_limits<double>::infinity();
  return (options[options.size() - 2].cycles - options.back().cycles) /
         static_cast<double>(bytes_of_last_step(options));
}

}  // namespace

// Prefetching hides the shorter of the arithmetic and the weights' way from memory.
double cycles_with(const StepSource& product, const WeightForm& form) {
  const PanelLayout& layout = form.layout;
  const int64_t rows = product.output().pixels();
  double cycles =
      form.winograd_outputs > 0 ? WinogradPlan(product, form).cycles : layout.cycles(rows);
  if (layout.whole.tile_rows == 1 && rows > 1) cycles *= kRowByRowSlowdown;
  return std::max(cycles, static_cast<double>(layout.bytes()) / kMemoryBytesPerCycle);
}

std::vector<WeightForm> choose_forms(std::span<const StepSource> products) {
  std::vector<std::vector<Option>> all(products.size());
  int64_t direct = 0;
  int64_t added = 0;
  // The products that have a step to take back, from the least useful one.
  std::set<std::pair<double, size_t>> ranking;
  const auto rank = [&](size_t i) {
    if (all[i].size() > 1) ranking.emplace(cycles_saved_per_byte(all[i]), i);
  };
  for (size_t i = 0; i < products.size(); ++i) {
    all[i] = options_for(products[i]);
    rank(i);
    direct += all[i].front().form.bytes();
    added += all[i].back().form.bytes() - all[i].front().form.bytes();
  }
  while (added > std::max(kWinogradAllowance, direct / kWinogradShare)) {
    const size_t least_useful = ranking.begin()->second;
    ranking.erase(ranking.begin());
    added -= bytes_of_last_step(all[least_useful]);
    all[least_useful].pop_back();
    rank(least_useful);
  }
  std::vector<WeightForm> forms;
  forms.reserve(all.size());
  for (const std::vector<Option>& options : all) forms.push_back(options.back().form);
  return forms;
}

}  // namespace twite::cpu
