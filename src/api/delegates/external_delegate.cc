#include "tensorflow/lite/delegates/external/external_delegate.h"

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "base/guard.h"
#include "base/platform/fork.h"
#include "base/platform/shared_library.h"
#include "model/outcome.h"
#include "tensorflow/lite/delegates/external/external_delegate_interface.h"
#include "tensorflow/lite/stderr_reporter.h"
#include "twite/plugin.h"

namespace {

using Create = decltype(&tflite_plugin_create_delegate);
using Destroy = decltype(&tflite_plugin_destroy_delegate);

struct Plugin {
  Create create;
  Destroy destroy;
};

twite::Result<Plugin> load_plugin(const char* path) {
  using twite::SharedLibrary;
  TWITE_ASSIGN(const SharedLibrary library,
               SharedLibrary::load(path, SharedLibrary::Binding::kAtFirstCall));
  TWITE_ASSIGN(void* create, library.required_symbol("tflite_plugin_create_delegate"));
  TWITE_ASSIGN(void* destroy, library.required_symbol("tflite_plugin_destroy_delegate"));
  return Plugin{reinterpret_cast<Create>(create), reinterpret_cast<Destroy>(destroy)};
}

// The caller gets the plugin's own delegate rather than a wrapper, so that classic and opaque ones
// work alike and buffer handles have one owner. This remembers how to destroy each.
class Destroyers {
 public:
  // It is never destroyed, since a static object may delete its delegate at exit.
  static Destroyers& shared() {
    static auto* const destroyers = new Destroyers;
    return *destroyers;
  }

  void add(TfLiteDelegate* delegate, Destroy destroy) {
    const std::lock_guard lock(mutex_);
    by_delegate_.emplace(delegate, destroy);
  }

  // Null for an unknown delegate.
  Destroy take(TfLiteDelegate* delegate) {
    const std::lock_guard lock(mutex_);
    const auto entry = by_delegate_.extract(delegate);
    return entry ? entry.mapped() : nullptr;
  }

 private:
  twite::ForkSafeMutex mutex_;
  std::multimap<TfLiteDelegate*, Destroy> by_delegate_;  // A plugin may hand out one many times.
};

// Where this thread's reports are collected. A plugin's callback has no argument to tell it by.
thread_local std::string* collected_reports = nullptr;

void report_from_plugin(const char* message) {
  if (collected_reports == nullptr) {
    tflite::DefaultErrorReporter()->Report("%s", message);
  } else if (message != nullptr) {
    collected_reports->append(collected_reports->empty() ? "" : "\n").append(message);
  }
}

class CollectReports {
 public:
  explicit CollectReports(std::string& reports)
      : outer_(std::exchange(collected_reports, &reports)) {}
  ~CollectReports() { collected_reports = outer_; }

 private:
  std::string* outer_;
};

TfLiteDelegate* refuse(const char* path, const char* reason) {
  constexpr const char* kLead = "Could not load the delegate plugin";
  if (collected_reports == nullptr) {
    tflite::DefaultErrorReporter()->Report("%s '%s': %s", kLead, path, reason);
  } else {
    const std::string details = collected_reports->empty() ? "" : ": " + *collected_reports;
    *collected_reports = std::string(kLead) + " '" + path + "': " + reason + details;
  }
  return nullptr;
}

}  // namespace

TfLiteStatus TfLiteExternalDelegateOptionsInsert(TfLiteExternalDelegateOptions* options,
                                                 const char* key, const char* value) {
  if (options->count >= kExternalDelegateMaxOptions) return kTfLiteError;
  options->keys[options->count] = key;
  options->values[options->count] = value;
  ++options->count;
  return kTfLiteOk;
}

TfLiteExternalDelegateOptions TfLiteExternalDelegateOptionsDefault(const char* lib_path) {
  return {.lib_path = lib_path, .insert = TfLiteExternalDelegateOptionsInsert};
}

TfLiteDelegate* TfLiteExternalDelegateCreate(const TfLiteExternalDelegateOptions* options) {
  const char* path = options != nullptr && options->lib_path != nullptr ? options->lib_path : "";
  if (*path == '\0') return refuse(path, "no library is named");
  const twite::Result<Plugin> plugin = twite::guarded([&] { return load_plugin(path); });
  if (!plugin.ok()) return refuse(path, plugin.message());
  const Create create = plugin->create;
  const Destroy destroy = plugin->destroy;
  if (!twite::bind_to_twite(reinterpret_cast<void*>(create)))
    return refuse(path, "its calls could not be bound to twite");

  TfLiteDelegate* delegate =
      create(options->keys, options->values, options->count, report_from_plugin);
  if (delegate == nullptr) return refuse(path, "it declined to create a delegate");
  const twite::Status added = twite::guarded([&] { Destroyers::shared().add(delegate, destroy); });
  if (added.ok()) return delegate;
  destroy(delegate);
  return refuse(path, added.message());
}

void TfLiteExternalDelegateDelete(TfLiteDelegate* delegate) {
  if (delegate == nullptr) return;
  if (const Destroy destroy = Destroyers::shared().take(delegate)) destroy(delegate);
}

twite::Outcome<std::shared_ptr<TfLiteDelegate>> twite::load_delegate(const std::string& path,
                                                                     const PluginOptions& options) {
  using Shared = std::shared_ptr<TfLiteDelegate>;
  return outcome_of<Shared>([&]() -> Result<Shared> {
    TfLiteExternalDelegateOptions c_options = TfLiteExternalDelegateOptionsDefault(path.c_str());
    std::string reports;
    const CollectReports collect(reports);
    for (const auto& [key, value] : options) {
      if (c_options.insert(&c_options, key.c_str(), value.c_str()) == kTfLiteOk) continue;
      refuse(path.c_str(), "a plugin takes at most 256 options");
      return invalid("{}", reports);
    }
    TfLiteDelegate* delegate = TfLiteExternalDelegateCreate(&c_options);
    if (delegate == nullptr) return invalid("{}", reports);
    return Shared(delegate, TfLiteExternalDelegateDelete);
  });
}
