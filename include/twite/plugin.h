// Loads a delegate plugin, as TfLiteExternalDelegateCreate does, but returns the reason for a
// failure instead of printing it:
//
//   const auto plugin = twite::load_delegate("./libvendor.so", {{"device", "0"}});
//   if (!plugin.ok()) std::puts(plugin.error.c_str());
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/lite/c/common.h"
#include "twite/outcome.h"

namespace twite {

using PluginOptions = std::vector<std::pair<std::string, std::string>>;

// `path` is searched for as by `dlopen`. The error includes what the plugin itself reported. The
// library is never unloaded.
TFL_CAPI_EXPORT Outcome<std::shared_ptr<TfLiteDelegate>> load_delegate(
    const std::string& path, const PluginOptions& options = {});

// For a shared library that is written for twite, in a process where another runtime's C functions
// are global. The library that holds `address` then calls twite's, unless it has or links its own.
// Plugins get this when they are loaded. False if there is no such library.
TFL_CAPI_EXPORT bool bind_to_twite(const void* address);

}  // namespace twite
