#include "gpu/launcher.h"

#include <vector>

#include "base/digest.h"
#include "base/platform/signal_guard.h"
#include "gpu/source.h"

namespace twite::gpu {

Result<BoundKernel> Launcher::bind(const Kernel& kernel, const Tiling& tiling) {
  const Source source = write_source(kernel, tiling, device_.info().backend);
  BoundKernel bound{.program = Digest().add(source.text).text()};
  std::unique_ptr<Program>& program = device_.programs()[bound.program];
  if (program == nullptr) {
    const SignalGuard keep;
    TWITE_ASSIGN(program, create_program(bound.program, source.text));
  }
  std::vector<Buffer*> buffers;
  buffers.reserve(kernel.bindings.size());
  for (const Binding& binding : kernel.bindings) {
    buffers.push_back(buffers_[binding.storage.buffer].get());
  }
  TWITE_ASSIGN(bound.launch, device_.bind(*program, {buffers, source.parameters, tiling.group_size,
                                                     source.groups}));
  return bound;
}

bool Launcher::is_stored(const std::string& program) const {
  const auto stored = binaries_.find(program);
  if (stored == binaries_.end()) return false;
  return !stored->second.empty() || device_.binary_of(*device_.programs()[program]).empty();
}

Result<std::unique_ptr<Program>> Launcher::create_program(const std::string& key,
                                                          const std::string& source) {
  if (const auto stored = binaries_.find(key);
      stored != binaries_.end() && !stored->second.empty()) {
    Result<std::unique_ptr<Program>> program = device_.load(stored->second);
    if (program.ok()) {
      ++statistics_.programs_loaded;
      return program;
    }
    binaries_.erase(stored);
  }
  ++statistics_.programs_compiled;
  return device_.compile(source);
}

}  // namespace twite::gpu
