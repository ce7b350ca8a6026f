// The functions of common.h that look a fact up by a type.
#include "tensorflow/lite/c/common.h"

namespace {

struct Properties {
  TfLiteAllocationStrategy strategy;
  TfLiteRunStability address_stability;
  TfLiteRunStability data_stability;
  TfLiteRunStep data_known;
  TfLiteRunStep shape_known;
};

Properties properties(const TfLiteTensor* tensor) {
  constexpr auto kUnstable = kTfLiteRunStabilityUnstable;
  constexpr auto kOneRun = kTfLiteRunStabilitySingleRun;
  constexpr auto kAllRuns = kTfLiteRunStabilityAcrossRuns;
  constexpr auto kInit = kTfLiteRunStepInit;
  constexpr auto kPrepare = kTfLiteRunStepPrepare;
  constexpr auto kEval = kTfLiteRunStepEval;
  switch (tensor->allocation_type) {
    case kTfLiteMemNone:
      return {kTfLiteAllocationStrategyNone, kAllRuns, kAllRuns, kInit, kInit};
    case kTfLiteMmapRo:
      return {kTfLiteAllocationStrategyMMap, kAllRuns, kAllRuns, kInit, kInit};
    case kTfLiteArenaRw:
      return {kTfLiteAllocationStrategyArena, kUnstable, kOneRun, kEval, kPrepare};
    case kTfLiteArenaRwPersistent:
      return {kTfLiteAllocationStrategyArena, kUnstable, kAllRuns, kEval, kPrepare};
    case kTfLiteDynamic:
      return {kTfLiteAllocationStrategyMalloc, kOneRun, kOneRun, kEval, kEval};
    case kTfLitePersistentRo:
      return {kTfLiteAllocationStrategyMalloc, kOneRun, kOneRun, kPrepare, kPrepare};
    case kTfLiteVariantObject:
      return {kTfLiteAllocationStrategyNew, kAllRuns, kOneRun, kEval, kEval};
    default:
      return {};  // Zero is "unknown" in each enum.
  }
}

}  // namespace

TfLiteAllocationStrategy TfLiteTensorGetAllocationStrategy(const TfLiteTensor* t) {
  return properties(t).strategy;
}
TfLiteRunStability TfLiteTensorGetBufferAddressStability(const TfLiteTensor* t) {
  return properties(t).address_stability;
}
TfLiteRunStability TfLiteTensorGetDataStability(const TfLiteTensor* t) {
  return properties(t).data_stability;
}
TfLiteRunStep TfLiteTensorGetDataKnownStep(const TfLiteTensor* t) {
  return properties(t).data_known;
}
TfLiteRunStep TfLiteTensorGetShapeKnownStep(const TfLiteTensor* t) {
  return properties(t).shape_known;
}
