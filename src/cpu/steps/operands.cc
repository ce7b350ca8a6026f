#include "cpu/steps/operands.h"

#include "cpu/weights/prepared_filter.h"

namespace twite::cpu {
namespace {

// Below this, weights that are stored as int16 cost less than widening them in the inner loop.
constexpr int64_t kMaxWideWeights = 16 << 10;

bool suits_quads(const StepSource& source) {
  if (!source.kernels.has(Operands::kQuads) || source.filter->repeats_least_weight) return false;
  // Only a product of bytes corrects for the weights' zero point.
  const std::optional<int32_t>& correction = source.filter->zero_point_correction;
  return correction && (*correction == 0 || source.input().is_bytes());
}

}  // namespace

Operands choose_operands(const StepSource& source, const ir::Filter& filter) {
  if (!is_8_bit_integer(filter.type)) return Operands::kFloat;
  if (suits_quads(source)) return Operands::kQuads;
  if (!source.filter->has_narrow_weights() || !source.kernels.has(Operands::kNarrowPairs))
    return Operands::kPairs;
  const bool is_reused = source.output().pixels() > 8;
  return is_reused && filter.size() <= kMaxWideWeights ? Operands::kPairs : Operands::kNarrowPairs;
}

}  // namespace twite::cpu
