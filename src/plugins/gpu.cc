// The GPU delegate as an external plugin. Its keys are the fields of TfLiteGpuDelegateOptionsV2.

#include <array>
#include <charconv>
#include <cstdio>
#include <string_view>

#include "tensorflow/lite/delegates/gpu/delegate.h"

namespace {

// Each of these gives what is wrong, or null.
template <class Integer>
const char* assign(Integer& field, std::string_view text) {
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, field);
  return result.ec == std::errc() && result.ptr == end ? nullptr : "takes a decimal integer";
}

const char* assign(const char*& field, const char* text) {
  field = text;
  return nullptr;
}

const char* set_option(TfLiteGpuDelegateOptionsV2& to, std::string_view key, const char* value) {
  if (key == "is_precision_loss_allowed") return assign(to.is_precision_loss_allowed, value);
  if (key == "inference_preference") return assign(to.inference_preference, value);
  if (key == "inference_priority1") return assign(to.inference_priority1, value);
  if (key == "inference_priority2") return assign(to.inference_priority2, value);
  if (key == "inference_priority3") return assign(to.inference_priority3, value);
  if (key == "experimental_flags") return assign(to.experimental_flags, value);
  if (key == "max_delegated_partitions") return assign(to.max_delegated_partitions, value);
  if (key == "serialization_dir") return assign(to.serialization_dir, value);
  if (key == "model_token") return assign(to.model_token, value);
  return "is unknown";
}

}  // namespace

TfLiteDelegate* tflite_plugin_create_delegate(const char* const* options_keys,
                                              const char* const* options_values, size_t num_options,
                                              void (*report_error)(const char*)) {
  TfLiteGpuDelegateOptionsV2 options = TfLiteGpuDelegateOptionsV2Default();
  for (size_t i = 0; i < num_options; ++i) {
    const char* key = options_keys[i] ? options_keys[i] : "";
    const char* fault = set_option(options, key, options_values[i] ? options_values[i] : "");
    if (fault == nullptr) continue;
    std::array<char, 256> message{};
    std::snprintf(message.data(), message.size(), "The GPU option '%.100s' %s.", key, fault);
    if (report_error != nullptr) report_error(message.data());
    return nullptr;
  }
  return TfLiteGpuDelegateV2Create(&options);
}

void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) {
  TfLiteGpuDelegateV2Delete(delegate);
}
