#include "tensorflow/lite/delegates/external/external_delegate.h"

#include <dlfcn.h>

#include <map>
#include <mutex>
#include <new>

#include "tensorflow/lite/delegates/external/external_delegate_interface.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace {

using Create = decltype(&tflite_plugin_create_delegate);
using Destroy = decltype(&tflite_plugin_destroy_delegate);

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
  std::mutex mutex_;
  std::multimap<TfLiteDelegate*, Destroy> by_delegate_;  // A plugin may hand out one many times.
};

void report_from_plugin(const char* message) {
  tflite::DefaultErrorReporter()->Report("%s", message);
}

TfLiteDelegate* refuse(const char* path, const char* reason) {
  tflite::DefaultErrorReporter()->Report("Could not load the delegate plugin '%s': %s", path,
                                         reason);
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
  // It stays loaded: threads and exit handlers of its own may outlive its delegates.
  void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return refuse(path, dlerror());
  const auto create = reinterpret_cast<Create>(dlsym(library, "tflite_plugin_create_delegate"));
  if (create == nullptr) return refuse(path, dlerror());
  const auto destroy = reinterpret_cast<Destroy>(dlsym(library, "tflite_plugin_destroy_delegate"));
  if (destroy == nullptr) return refuse(path, dlerror());

  TfLiteDelegate* delegate =
      create(options->keys, options->values, options->count, report_from_plugin);
  if (delegate == nullptr) return refuse(path, "it declined to create a delegate");
  try {
    Destroyers::shared().add(delegate, destroy);
  } catch (const std::bad_alloc&) {
    destroy(delegate);
    return refuse(path, "there is not enough memory");
  }
  return delegate;
}

void TfLiteExternalDelegateDelete(TfLiteDelegate* delegate) {
  if (delegate == nullptr) return;
  if (const Destroy destroy = Destroyers::shared().take(delegate)) destroy(delegate);
}
