// Part of each library and program here that links libtwite.so. Otherwise their calls to its C
// functions would go to a TensorFlow Lite that was loaded earlier.

#include "twite/plugin.h"

namespace {

[[gnu::constructor]] void bind_at_load() {
  twite::bind_to_twite(reinterpret_cast<void*>(&bind_at_load));
}

}  // namespace
