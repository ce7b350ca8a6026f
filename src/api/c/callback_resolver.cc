#include "api/c/callback_resolver.h"

namespace twite {

const TfLiteRegistration* CallbackResolver::FindOp(tflite::BuiltinOperator op, int version) const {
  return find(static_cast<TfLiteBuiltinOperator>(op), nullptr, version);
}

const TfLiteRegistration* CallbackResolver::FindOp(const char* op, int version) const {
  return op != nullptr ? find(kTfLiteBuiltinCustom, op, version) : nullptr;
}

const TfLiteRegistration* CallbackResolver::find(TfLiteBuiltinOperator code,
                                                 const char* custom_name, int version) const {
  for (const OperatorLookup& lookup : lookups_) {
    std::optional<TfLiteRegistration> registration = lookup(code, custom_name, version);
    if (!registration) continue;
    // Programs often leave these unset, and delegates recognise a node by them.
    registration->builtin_code = code;
    registration->custom_name = custom_name ? names_.emplace_front(custom_name).c_str() : nullptr;
    registration->version = version;
    return &found_.emplace_front(*registration);
  }
  return nullptr;
}

}  // namespace twite
