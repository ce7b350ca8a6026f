#include "base/platform/shared_library.h"

#include <dlfcn.h>
#include <link.h>

namespace twite {

Result<SharedLibrary> SharedLibrary::load(const char* name, Binding binding) {
  const int when = binding == Binding::kAtLoad ? RTLD_NOW : RTLD_LAZY;
  void* handle = dlopen(name, when | RTLD_LOCAL | RTLD_NODELETE);
  TWITE_REQUIRE_OR(handle != nullptr, system_failure("{}", dlerror()));
  return SharedLibrary(handle);
}

std::optional<SharedLibrary> SharedLibrary::if_loaded(const char* name) {
  void* handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  if (handle == nullptr) return std::nullopt;
  dlclose(handle);  // It stays loaded, and repeated calls do not pile up references.
  return SharedLibrary(handle);
}

std::vector<std::string> SharedLibrary::loaded_paths() {
  std::vector<std::string> paths;
  const auto visit = [](dl_phdr_info* library, size_t /*size*/, void* found) {
    static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(visit, &paths);
  return paths;
}

void* SharedLibrary::symbol(const char* name) const { return dlsym(handle_, name); }

Result<void*> SharedLibrary::required_symbol(const char* name) const {
  void* address = symbol(name);
  TWITE_REQUIRE_OR(address != nullptr, system_failure("{}", dlerror()));
  return address;
}

}  // namespace twite
