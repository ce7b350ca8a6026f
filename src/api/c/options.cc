// TfLiteInterpreterOptions.

#include "api/c/options.h"

#include <cstring>

#include "base/guard.h"
#include "runtime/operator.h"

namespace {

// For the setters that allocate, which have no way to say that it failed.
template <class Change>
void change(TfLiteInterpreterOptions* options, const Change& apply) noexcept {
  if (options != nullptr && !twite::guarded(apply).ok()) options->incomplete = true;
}

TfLiteRegistration to_registration(const TfLiteOperator* op) { return twite::registration_of(op); }

// An older registration is a prefix of the current one, and nothing after it may be read.
template <class Prefix>
TfLiteRegistration to_registration(const Prefix* prefix) {
  TfLiteRegistration registration = {};
  std::memcpy(&registration, prefix, sizeof(Prefix));
  return registration;
}

template <class Found>
using FindCustom = const Found* (*)(void*, const char*, int);
template <class Found, class Code = TfLiteBuiltinOperator>
using FindBuiltin = const Found* (*)(void*, Code, int);

template <class Found, class Code>
twite::OperatorLookup lookup(FindBuiltin<Found, Code> find_builtin, FindCustom<Found> find_custom,
                             void* user_data) {
  return [=](TfLiteBuiltinOperator code, const char* name, int version) {
    const Found* found = nullptr;
    if (name != nullptr && find_custom != nullptr) found = find_custom(user_data, name, version);
    if (name == nullptr && find_builtin != nullptr) found = find_builtin(user_data, code, version);
    return found != nullptr ? std::optional(to_registration(found)) : std::nullopt;
  };
}

// Two null callbacks add nothing, so setting only those brings the builtin operators back.
template <class Found, class Code>
void add_callbacks(TfLiteInterpreterOptions* options, FindBuiltin<Found, Code> find_builtin,
                   FindCustom<Found> find_custom, void* user_data) {
  if (find_builtin == nullptr && find_custom == nullptr) return;
  change(options,
         [&] { options->lookups.push_back(lookup(find_builtin, find_custom, user_data)); });
}

template <class Found, class Code>
void set_callbacks(TfLiteInterpreterOptions* options, FindBuiltin<Found, Code> find_builtin,
                   FindCustom<Found> find_custom, void* user_data) {
  if (options != nullptr) options->lookups.clear();
  add_callbacks(options, find_builtin, find_custom, user_data);
}

}  // namespace

TfLiteInterpreterOptions* TfLiteInterpreterOptionsCreate() {
  return twite::guarded([] { return new TfLiteInterpreterOptions(); }).value_or(nullptr);
}

TfLiteInterpreterOptions* TfLiteInterpreterOptionsCopy(const TfLiteInterpreterOptions* from) {
  if (from == nullptr) return nullptr;
  return twite::guarded([&] { return new TfLiteInterpreterOptions(*from); }).value_or(nullptr);
}

void TfLiteInterpreterOptionsDelete(TfLiteInterpreterOptions* options) { delete options; }

void TfLiteInterpreterOptionsSetNumThreads(TfLiteInterpreterOptions* options, int32_t num_threads) {
  if (options != nullptr) options->num_threads = num_threads;
}

void TfLiteInterpreterOptionsAddDelegate(TfLiteInterpreterOptions* options,
                                         TfLiteOpaqueDelegate* delegate) {
  change(options, [&] { options->delegates.push_back(delegate); });
}

void TfLiteInterpreterOptionsSetErrorReporter(TfLiteInterpreterOptions* options,
                                              twite::CallbackReporter::Callback reporter,
                                              void* user_data) {
  if (options != nullptr) options->reporter = {reporter, user_data};
}

TfLiteStatus TfLiteInterpreterOptionsEnableCancellation(TfLiteInterpreterOptions* options,
                                                        bool enable) {
  if (options == nullptr) return kTfLiteError;
  options->cancellation = enable;
  return kTfLiteOk;
}

void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions* options, bool enable) {
  if (options != nullptr) options->use_nnapi = enable;
}

void TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions* options,
                                                       bool enable) {
  if (options != nullptr) options->delegate_fallback = enable;
}

void TfLiteInterpreterOptionsSetTelemetryProfiler(TfLiteInterpreterOptions* options,
                                                  TfLiteTelemetryProfilerStruct* profiler) {
  if (options != nullptr) options->telemetry = profiler;
}

void TfLiteInterpreterOptionsAddOperator(TfLiteInterpreterOptions* options,
                                         TfLiteOperator* registration) {
  if (registration != nullptr) change(options, [&] { options->operators.push_back(registration); });
}

void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions* options,
                                          TfLiteBuiltinOperator op,
                                          const TfLiteRegistration* registration,
                                          int32_t min_version, int32_t max_version) {
  change(options, [&] {
    options->registrations.AddBuiltin(static_cast<tflite::BuiltinOperator>(op), registration,
                                      min_version, max_version);
  });
}

void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions* options, const char* name,
                                         const TfLiteRegistration* registration,
                                         int32_t min_version, int32_t max_version) {
  if (name == nullptr) return;
  change(options,
         [&] { options->registrations.AddCustom(name, registration, min_version, max_version); });
}

void TfLiteInterpreterOptionsSetOpResolverExternal(TfLiteInterpreterOptions* options,
                                                   FindBuiltin<TfLiteOperator, int> find_builtin_op,
                                                   FindCustom<TfLiteOperator> find_custom_op,
                                                   void* op_resolver_user_data) {
  set_callbacks(options, find_builtin_op, find_custom_op, op_resolver_user_data);
}

void TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(
    TfLiteInterpreterOptions* options, FindBuiltin<TfLiteOperator, int> find_builtin_op_external,
    FindCustom<TfLiteOperator> find_custom_op_external,
    FindBuiltin<TfLiteRegistration> find_builtin_op, FindCustom<TfLiteRegistration> find_custom_op,
    void* op_resolver_user_data) {
  set_callbacks(options, find_builtin_op_external, find_custom_op_external, op_resolver_user_data);
  add_callbacks(options, find_builtin_op, find_custom_op, op_resolver_user_data);
}

void TfLiteInterpreterOptionsSetOpResolver(TfLiteInterpreterOptions* options,
                                           FindBuiltin<TfLiteRegistration> find_builtin_op,
                                           FindCustom<TfLiteRegistration> find_custom_op,
                                           void* op_resolver_user_data) {
  set_callbacks(options, find_builtin_op, find_custom_op, op_resolver_user_data);
}

void TfLiteInterpreterOptionsSetOpResolverV3(TfLiteInterpreterOptions* options,
                                             FindBuiltin<TfLiteRegistration_V3> find_builtin_op_v3,
                                             FindCustom<TfLiteRegistration_V3> find_custom_op_v3,
                                             void* op_resolver_user_data) {
  set_callbacks(options, find_builtin_op_v3, find_custom_op_v3, op_resolver_user_data);
}

void TfLiteInterpreterOptionsSetOpResolverV2(TfLiteInterpreterOptions* options,
                                             FindBuiltin<TfLiteRegistration_V2> find_builtin_op_v2,
                                             FindCustom<TfLiteRegistration_V2> find_custom_op_v2,
                                             void* op_resolver_user_data) {
  set_callbacks(options, find_builtin_op_v2, find_custom_op_v2, op_resolver_user_data);
}

void TfLiteInterpreterOptionsSetOpResolverV1(TfLiteInterpreterOptions* options,
                                             FindBuiltin<TfLiteRegistration_V1> find_builtin_op_v1,
                                             FindCustom<TfLiteRegistration_V1> find_custom_op_v1,
                                             void* op_resolver_user_data) {
  set_callbacks(options, find_builtin_op_v1, find_custom_op_v1, op_resolver_user_data);
}
