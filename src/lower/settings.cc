#include "lower/settings.h"

#include <cstdlib>
#include <string_view>

#include "base/log.h"

namespace twite::lower {

Path selected_path() {
  static const Path path = [] {
    const char* setting = std::getenv("TWITE_KERNELS");
    const std::string_view name = setting ? setting : "";
    if (name == "plain") return Path::kPlain;
    if (name == "unfused") return Path::kUnfused;
    if (!name.empty()) log_warning("TWITE_KERNELS={} is ignored; use plain or unfused", name);
    return Path::kFused;
  }();
  return path;
}

}  // namespace twite::lower
