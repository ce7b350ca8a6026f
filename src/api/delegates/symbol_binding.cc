#include "api/delegates/symbol_binding.h"

#include <string_view>

#include "base/guard.h"
#include "base/platform/loaded_library.h"

namespace twite {
namespace {

// These look inside a runtime's private objects, so on twite's only twite's own can work. The
// others that a plugin brings along touch public structs, or objects that it made itself.
bool reads_private_objects(std::string_view name) {
  return name.starts_with("TfLiteOpaque") || name.starts_with("TfLiteOperator");
}

}  // namespace

bool bind_to_twite(const void* address) {
  const auto bind = [&] {
    const auto library = LoadedLibrary::containing(address);
    const auto runtime = LoadedLibrary::of_twite();
    if (!library || !runtime) return false;
    library->rebind_c_api([&](const char* name) {
      void* ours = runtime->own_symbol(name);
      void* linked = library->linked_symbol(name);
      return linked == nullptr || (ours != nullptr && reads_private_objects(name)) ? ours : linked;
    });
    return true;
  };
  return guarded(bind).value_or(false);
}

void* hand_back(const void* callback, const char* name) {
  if (LoadedLibrary::is_in_twite(callback)) return nullptr;
  const auto give_back = [&]() -> void* {
    const auto other = LoadedLibrary::containing(callback);
    void* function = other ? other->own_symbol(name) : nullptr;
    if (function) other->rebind_c_api([&](const char* used) { return other->own_symbol(used); });
    return function;
  };
  return guarded(give_back).value_or(nullptr);
}

}  // namespace twite
