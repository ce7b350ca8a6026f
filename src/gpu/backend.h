#pragma once

#include "gpu/accelerator.h"
#include "ir/backend.h"

namespace twite::gpu {

class Backend final : public ir::Backend {
 public:
  explicit Backend(Accelerator& accelerator) : accelerator_(accelerator) {}

  Abilities abilities() const override { return {}; }
  Status supports(const ir::Graph& graph, const ir::Node& node) const override;
  Result<std::unique_ptr<ir::Executable>> compile(const ir::Graph& graph) override;

 private:
  Accelerator& accelerator_;
};

}  // namespace twite::gpu
