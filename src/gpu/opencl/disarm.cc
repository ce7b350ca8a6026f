#include "gpu/opencl/disarm.h"

#include <string>

#include "base/platform/process.h"
#include "base/platform/shared_library.h"
#include "base/platform/signal_guard.h"

namespace twite::gpu::opencl {

void disarm_pocl() { default_environment_variable("POCL_SIGFPE_HANDLER", "0"); }

// LLVM installs its handlers only once, so it is made to do so now, for a moment.
void disarm_llvm() {
  for (const std::string& path : SharedLibrary::loaded_paths()) {
    if (path.find("libLLVM") == std::string::npos) continue;
    const std::optional<SharedLibrary> llvm = SharedLibrary::if_loaded(path.c_str());
    if (void* install = llvm ? llvm->symbol("LLVMEnablePrettyStackTrace") : nullptr) {
      const SignalGuard keep;
      reinterpret_cast<void (*)()>(install)();
    }
  }
}

}  // namespace twite::gpu::opencl
