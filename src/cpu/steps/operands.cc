#include "cpu/steps/operands.h"

#include "cpu/weights/prepared_filter.h"

namespace twite::cpu {
namespace {

// Below this, weights that are stored as int16 cost less than widening them in the inner loop.
constexpr int64_t kMaxWideWeights = 16 << 10;

// Only a product of bytes corrects for the weights' zero point.
bool can_stay_bytes(const StepSource& source) {
  const std::optional<int32_t>& correction = source.filter->zero_point_correction;
  return correction && (*correction == 0 || source.input().is_bytes());
}

}  // namespace

Operands choose_operands(const StepSource& source, const ir::Filter& filter) {
  if (!is_8_bit_integer(filter.type)) return Operands::kFloat;
  if (!can_stay_bytes(source) || source.filter->repeats_least_weight) return Operands::kPairs;
  if (source.kernels.has(Operands::kQuads)) return Operands::kQuads;
  const bool is_reused = source.output().pixels() > 8;
  return is_reused && filter.size() <= kMaxWideWeights ? Operands::kPairs : Operands::kNarrowPairs;
}

}  // namespace twite::cpu
