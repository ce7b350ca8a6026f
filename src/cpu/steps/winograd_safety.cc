#include "cpu/steps/winograd_safety.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/float16.h"

namespace twite::cpu {
namespace {

constexpr int kTapCount = 9;
// Counts, differences and binomial filters are whole multiples of one over this. A finer grid would
// take in trained float16 weights, which have 11 bits and often lie near 1/64.
constexpr float kCoarseGrid = 0x1p12F;

float weight_at(const ir::Filter& filter, const std::byte* weights, int64_t index) {
  if (filter.type == ElementType::kFloat16)
    return from_float16(reinterpret_cast<const uint16_t*>(weights)[index]);
  return reinterpret_cast<const float*>(weights)[index];
}

// Direct sums over coarse weights are exact, and a tap that is zero for all inputs is a promise
// that the pixel under it has no effect, as in a causal convolution. Trained weights settle both
// questions within their first few values, so this reads next to nothing of them.
bool output_is_designed(const ir::Filter& filter, const std::byte* weights, int output) {
  const int64_t first = int64_t{output} * kTapCount * filter.inputs;
  const auto any_weight = [&](int64_t begin, int64_t count, auto predicate) {
    for (int64_t i = first + begin; i < first + begin + count; ++i) {
      if (predicate(weight_at(filter, weights, i))) return true;
    }
    return false;
  };
  int live_taps = 0;
  for (int tap = 0; tap < kTapCount; ++tap)
    live_taps +=
        any_weight(int64_t{tap} * filter.inputs, filter.inputs, [](float w) { return w != 0; }) ? 1
                                                                                                : 0;
  const int64_t all = int64_t{kTapCount} * filter.inputs;
  // Training leaves some outputs dead, with weights that are all zero or nearly so.
  if (live_taps < kTapCount)
    return any_weight(0, all, [](float w) { return std::abs(w) * kCoarseGrid >= 1; });
  return !any_weight(0, all,
                     [](float w) { return std::trunc(w * kCoarseGrid) != w * kCoarseGrid; });
}

}  // namespace

bool is_designed(const ir::Filter& filter, const std::byte* weights) {
  for (int output = 0; output < filter.outputs; ++output) {
    if (output_is_designed(filter, weights, output)) return true;
  }
  return false;
}

}  // namespace twite::cpu
