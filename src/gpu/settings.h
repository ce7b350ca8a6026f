#pragma once

#include <string>
#include <vector>

#include "twite/gpu_types.h"

namespace twite::gpu {

// What is timed while setting up.
enum class Tuning : uint8_t { kNone, kTiles, kTilesAndGroups };

// What the options ask of the nodes that the delegate takes.
struct Settings {
  std::vector<GpuBackend> backends;  // In the order of trying.
  GpuPrecision precision = GpuPrecision::kFloat32;
  // Whether 8-bit weights stay bytes on the device, to be widened on every use.
  bool compact_weights = false;
  Tuning tuning = Tuning::kNone;
  std::string cache_directory;  // Empty for none.
  std::string model_token;
};

}  // namespace twite::gpu
