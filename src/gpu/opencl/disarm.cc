#include "gpu/opencl/disarm.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "base/signal_guard.h"

namespace twite::gpu::opencl {
namespace {

std::vector<std::string> loaded_llvm_libraries() {
  std::vector<std::string> paths;
  const auto visit = [](dl_phdr_info* library, size_t /*size*/, void* found) {
    if (std::strstr(library->dlpi_name, "libLLVM") != nullptr) {
      static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
    }
    return 0;
  };
  dl_iterate_phdr(visit, &paths);
  return paths;
}

}  // namespace

void disarm_pocl() { setenv("POCL_SIGFPE_HANDLER", "0", /*overwrite=*/0); }

// LLVM installs its handlers only once, so it is made to do so now, for a moment.
void disarm_llvm() {
  for (const std::string& path : loaded_llvm_libraries()) {
    void* llvm = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (void* install = llvm ? dlsym(llvm, "LLVMEnablePrettyStackTrace") : nullptr) {
      const SignalGuard keep;
      reinterpret_cast<void (*)()>(install)();
    }
  }
}

}  // namespace twite::gpu::opencl
