// What twite tells a tflite::Profiler beyond what TensorFlow Lite does.
#pragma once

#include <cstdint>
#include <vector>

#include "tensorflow/lite/c/c_api_types.h"

namespace twite {

enum class Arithmetic : uint8_t { kFloat32, kInt8 };

// One fused step of the `cpu` delegate. Just before the BeginEvent of a step, the delegate calls
// AddEventWithData with the same tag, the type DELEGATE_OPERATOR_INVOKE_EVENT, and a pointer to
// this. The step's BeginEvent carries the indices of its first node and of the subgraph.
struct StepInfo {
  // The nodes of the subgraph that the step computes.
  std::vector<int> nodes;
  // As the operators define them: a step that saves multiplications can exceed the peak.
  int64_t multiply_adds = 0;
  Arithmetic arithmetic = Arithmetic::kFloat32;
};

// The instruction set of the tuned kernels on this machine, such as "avx2".
TFL_CAPI_EXPORT const char* cpu_instruction_set();

// The multiply-adds a second that one core reaches on data in its first cache. It takes about 20 ms
// to measure.
TFL_CAPI_EXPORT double measure_peak(Arithmetic arithmetic);

}  // namespace twite
