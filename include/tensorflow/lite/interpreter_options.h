// Choices that hold for every subgraph of an interpreter. All are off by default.
#pragma once

#include "tensorflow/lite/c/c_api_types.h"
#include "twite/limits.h"

namespace tflite {

class TWITE_API InterpreterOptions {
 public:
  // Every tensor stays readable after Invoke: no memory is reused, and no nodes are fused.
  void SetPreserveAllTensors(bool value = true) { preserve_all_tensors_ = value; }
  bool GetPreserveAllTensors() const { return preserve_all_tensors_; }

  // A dynamic tensor is freed once its last reader has run.
  void SetEnsureDynamicTensorsAreReleased(bool value = true) { release_dynamic_tensors_ = value; }
  bool GetEnsureDynamicTensorsAreReleased() const { return release_dynamic_tensors_; }

  // Nodes are not reordered to give a delegate larger groups.
  void SetDisableDelegateClustering(bool value = true) { disable_delegate_clustering_ = value; }
  bool GetDisableDelegateClustering() const { return disable_delegate_clustering_; }

  // A delegate receives its nodes one at a time.
  void SetDisableDelegateNodeFusion(bool value) { disable_delegate_node_fusion_ = value; }
  bool GetDisableDelegateNodeFusion() const { return disable_delegate_node_fusion_; }

  // A delegate's node has a profiler event even if the delegate reports its own steps.
  void SetForceDelegateNodeProfiling(bool value) { force_delegate_node_profiling_ = value; }
  bool GetForceDelegateNodeProfiling() const { return force_delegate_node_profiling_; }

  // Inputs and outputs take the names that the signatures give them.
  void SetUseSignatureTensorNames(bool value) { use_signature_tensor_names_ = value; }
  bool GetUseSignatureTensorNames() const { return use_signature_tensor_names_; }

  // These three are remembered, but change nothing.
  void SetCacheConstantCastOp(bool value) { cache_constant_cast_op_ = value; }
  bool GetCacheConstantCastOp() const { return cache_constant_cast_op_; }
  void SetShloCompositeInlining(bool value) { shlo_composite_inlining_ = value; }
  bool GetShloCompositeInlining() const { return shlo_composite_inlining_; }
  void SetCompressQuantizationZeroPoints(bool value) { compress_quantization_zero_points_ = value; }
  bool GetCompressQuantizationZeroPoints() const { return compress_quantization_zero_points_; }

  // For a positive size, turns on the release of dynamic tensors and remembers the size.
  void OptimizeMemoryForLargeTensors(int bytes = 1 << 20) {
    if (bytes <= 0) return;
    large_tensor_bytes_ = bytes;
    release_dynamic_tensors_ = true;
  }
  int GetDynamicAllocationForLargeTensors() const { return large_tensor_bytes_; }

  // Only twite has these.
  void SetLimits(const twite::Limits& limits) { limits_ = limits; }
  const twite::Limits& GetLimits() const { return limits_; }

 private:
  bool preserve_all_tensors_ = false;
  bool release_dynamic_tensors_ = false;
  bool disable_delegate_clustering_ = false;
  bool disable_delegate_node_fusion_ = false;
  bool force_delegate_node_profiling_ = false;
  bool use_signature_tensor_names_ = false;
  bool cache_constant_cast_op_ = false;
  bool shlo_composite_inlining_ = false;
  bool compress_quantization_zero_points_ = false;
  int large_tensor_bytes_ = 0;
  twite::Limits limits_;
};

}  // namespace tflite
