#include "ops/indexing/combine.h"

#include "base/float16.h"
#include "ops/dispatch.h"
#include "ops/elementwise/functions.h"

namespace twite::ops {
namespace {

template <Combination How, class T>
T combine(T old, T update) {
  // Unsigned and at least as wide as an int, so that integers cannot overflow.
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  if (How == Combination::kReplace) return update;
  if (How == Combination::kMaximum) return Maximum{}(old, update);
  if (How == Combination::kMinimum) return Minimum{}(old, update);
  const auto a = static_cast<Wide>(old);
  const auto b = static_cast<Wide>(update);
  return static_cast<T>(How == Combination::kAdd ? a + b : a * b);
}

// Each says how its elements are stored, and what numbers they stand for.
template <class T>
struct Native {
  using Stored = T;
  static T load(T value) { return value; }
  static T store(T value) { return value; }
};
struct Half {
  using Stored = uint16_t;
  static float load(uint16_t value) { return from_float16(value); }
  static uint16_t store(float value) { return to_float16(value); }
};
struct Truth {
  using Stored = uint8_t;
  static int load(uint8_t value) { return value != 0 ? 1 : 0; }
  static uint8_t store(int value) { return value != 0 ? 1 : 0; }
};

template <class Format, Combination How>
void combine_run(const std::byte* updates, int64_t stride, std::byte* targets, int64_t count) {
  const auto* from = reinterpret_cast<const typename Format::Stored*>(updates);
  auto* to = reinterpret_cast<typename Format::Stored*>(targets);
  for (int64_t i = 0; i < count; ++i) {
    to[i] = Format::store(combine<How>(Format::load(to[i]), Format::load(from[i * stride])));
  }
}

template <class Format>
Combiner choose(Combination how) {
  if (how == Combination::kAdd) return combine_run<Format, Combination::kAdd>;
  if (how == Combination::kMultiply) return combine_run<Format, Combination::kMultiply>;
  if (how == Combination::kMaximum) return combine_run<Format, Combination::kMaximum>;
  if (how == Combination::kMinimum) return combine_run<Format, Combination::kMinimum>;
  return combine_run<Format, Combination::kReplace>;
}

}  // namespace

Combiner combiner_for(TfLiteType type, Combination combination) {
  if (type == kTfLiteFloat16) return choose<Half>(combination);
  if (type == kTfLiteBool) return choose<Truth>(combination);
  Combiner combiner = nullptr;
  for_type<float, double, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(
      type, [&]<class T>() { combiner = choose<Native<T>>(combination); });
  return combiner;
}

}  // namespace twite::ops
