#pragma once

#include <memory>

#include "ir/backend.h"
#include "tensorflow/lite/c/common.h"

namespace twite::lower {

// A processor, with an application's settings for it.
class Target {
 public:
  virtual ~Target() = default;

  // For one region of a subgraph.
  virtual std::unique_ptr<ir::Backend> make_backend(TfLiteContext* subgraph) = 0;
  // The memory behind a tensor's buffer handle, or null if the handle is not this target's.
  virtual Result<std::shared_ptr<ir::DeviceMemory>> memory_behind(const TfLiteTensor& /*tensor*/) {
    return std::shared_ptr<ir::DeviceMemory>();
  }
};

}  // namespace twite::lower
